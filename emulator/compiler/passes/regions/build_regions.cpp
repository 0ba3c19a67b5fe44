// A region is two loops, over rows and over x, around the work-item function inlined for one resume point.
// For lanes, x goes in steps of their number and the code is that of one lane, which is then widened.

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/compiler/passes/regions/copy_work_item.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/passes/regions/regions.hpp"
#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/widen_region.hpp"

namespace kernscope::core::emulator {
namespace {

class RegionBuilder {
 public:
  RegionBuilder(Kernel& kernel, std::uint32_t point, const RegionPlan& plan)
      : kernel_(kernel),
        point_(point),
        lanes_(plan.lanes),
        runs_whole_groups_(!plan.has_scalar_code),
        builder_(kernel.module->getContext()) {
    llvm::SmallVector<llvm::Type*> parameters(5, builder_.getInt32Ty());
    parameters[0] = builder_.getPtrTy();
    region_ = llvm::Function::Create(
        llvm::FunctionType::get(builder_.getInt32Ty(), parameters, false), llvm::Function::ExternalLinkage,
        lanes_ > 1 ? wide_region_name(point) : region_name(point), *kernel.module);
    region_->setDoesNotThrow();
    region_->addDereferenceableParamAttr(0, sizeof(GroupState));
  }

  llvm::Function& build() {
    emit_loops();
    promote_slots();
    drop_unchanged_saves();
    if (lanes_ == 1) simd::lower_marks(*region_);
    return *region_;
  }

 private:
  /// Opens a loop over [first, end), which is not empty and lies below `limit`.
  llvm::PHINode* open_loop(llvm::Value* first, std::uint64_t limit) {
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    auto* header = llvm::BasicBlock::Create(builder_.getContext(), "", region_);
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    llvm::PHINode* index = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    index->addIncoming(first, before);
    builder_.CreateAssumption(builder_.CreateICmpULT(index, builder_.getInt32(limit)));
    return index;
  }

  void close_loop(llvm::PHINode* index, llvm::Value* end, unsigned step = 1) {
    llvm::Value* next = builder_.CreateAdd(index, builder_.getInt32(step), "", true, true);
    index->addIncoming(next, builder_.GetInsertBlock());
    auto* after = llvm::BasicBlock::Create(builder_.getContext(), "", region_);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), index->getParent(), after);
    builder_.SetInsertPoint(after);
  }

  /// The first row, the end of the rows, the first x and the end of x.
  std::array<llvm::Value*, 4> ranges() {
    const Size3& size = kernel_.specialisation.local_size;
    if (runs_whole_groups_) {
      return {builder_.getInt32(0), builder_.getInt32(size[1] * size[2]), builder_.getInt32(0),
              builder_.getInt32(size[0])};
    }
    return {region_->getArg(1), region_->getArg(2), builder_.CreateAnd(region_->getArg(3), -lanes_),
            region_->getArg(4)};
  }

  llvm::Value* common_point(llvm::Value* any, llvm::Value* all) {
    llvm::Value* common =
        lanes_ > 1 ? simd::call_mark(builder_, simd::Mark::FirstLane, {all}, all->getType()) : all;
    llvm::Value* same = builder_.CreateICmpEQ(common, any);
    if (lanes_ > 1) {
      same = builder_.CreateAnd(same, builder_.CreateICmpEQ(common, all));
      same = simd::call_mark(builder_, simd::Mark::EveryLane, {same}, same->getType());
    }
    return builder_.CreateSelect(same, common, builder_.getInt32(kMixedPoints));
  }

  void emit_loops() {
    const Size3& size = kernel_.specialisation.local_size;
    llvm::Type* number = builder_.getInt32Ty();
    llvm::Value* state = region_->getArg(0);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "", region_));
    // All suspension points are the same if their union and their intersection are.
    llvm::Value* any = builder_.CreateAlloca(number);
    llvm::Value* all = builder_.CreateAlloca(number);
    builder_.CreateStore(builder_.getInt32(0), any);
    builder_.CreateStore(builder_.getInt32(kMixedPoints), all);
    llvm::Value* points = load_invariant(builder_, builder_.getPtrTy(), state, offsetof(GroupState, points));

    const auto [first_row, end_row, first_x, end_x] = ranges();
    llvm::Value* lane = builder_.getInt32(0);
    if (lanes_ > 1)
      lane = builder_.CreateAnd(simd::call_mark(builder_, simd::Mark::Lane, {}, number), lanes_ - 1);

    llvm::PHINode* row = open_loop(first_row, size[1] * size[2]);
    llvm::Value* y = builder_.CreateURem(row, builder_.getInt32(size[1]));
    llvm::Value* z =
        size[2] == 1 ? builder_.getInt32(0) : builder_.CreateUDiv(row, builder_.getInt32(size[1]));
    llvm::Value* row_start = builder_.CreateMul(row, builder_.getInt32(size[0]), "", true, true);
    llvm::PHINode* column = open_loop(first_x, size[0] / lanes_ * lanes_);
    llvm::Value* x = builder_.CreateAdd(column, lane, "", true, true);
    llvm::Value* item = builder_.CreateAdd(row_start, x, "", true, true);
    llvm::Value* reached =
        copy_work_item(kernel_, point_, builder_, {state, builder_.getInt32(point_), item, x, y, z});
    kernel_.in(
        Memory::Control,
        builder_.CreateStore(
            reached, builder_.CreateGEP(number, points, builder_.CreateZExt(item, builder_.getInt64Ty()))));
    builder_.CreateStore(builder_.CreateOr(builder_.CreateLoad(number, any), reached), any);
    builder_.CreateStore(builder_.CreateAnd(builder_.CreateLoad(number, all), reached), all);
    close_loop(column, end_x, lanes_);
    close_loop(row, end_row);
    builder_.CreateRet(common_point(builder_.CreateLoad(number, any), builder_.CreateLoad(number, all)));
  }

  void promote_slots() {
    llvm::SmallVector<llvm::AllocaInst*> slots;
    for (llvm::Instruction& instruction : region_->getEntryBlock()) {
      auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
      if (variable != nullptr && !variable->getAllocatedType()->isArrayTy() &&
          llvm::isAllocaPromotable(variable)) {
        slots.push_back(variable);
      }
    }
    llvm::DominatorTree dominators(*region_);
    llvm::PromoteMemToReg(slots, dominators);
  }

  /// A value that only passes through the region is still in its slot.
  void drop_unchanged_saves() {
    for (llvm::StoreInst* store : find_all<llvm::StoreInst>(*region_)) {
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand());
      if (load != nullptr && load->getPointerOperand() == store->getPointerOperand() &&
          kernel_.is_in(Memory::Saved, *store)) {
        store->eraseFromParent();
      }
    }
  }

  Kernel& kernel_;
  std::uint32_t point_;
  unsigned lanes_;
  bool runs_whole_groups_;
  Builder builder_;
  llvm::Function* region_ = nullptr;
};

/// Whether the runtime only ever resumes all of a group's work-items from there at once.
bool resumes_whole_groups(const Kernel& kernel, const Suspension& suspension) {
  if (suspension.is<at::Start>()) return true;
  return kernel.tables.api == Api::OpenCL && !suspension.is<at::Spin>() && !suspension.is_for_sub_group;
}

/// Builds the region in lanes, unless something stands in the way.
RegionPlan try_lanes(Kernel& kernel, std::span<const Suspension> suspensions, std::uint32_t point) {
  if (std::string obstacle = obstacle_to_lanes(kernel, suspensions, point); !obstacle.empty())
    return {.why_scalar = std::move(obstacle)};
  const unsigned lanes = lanes_for(kernel);
  const RegionPlan wide{.lanes = lanes,
                        .has_scalar_code = kernel.specialisation.local_size[0] % lanes != 0 ||
                                           !resumes_whole_groups(kernel, suspensions[point])};
  std::string obstacle = simd::widen_region(RegionBuilder(kernel, point, wide).build(), lanes,
                                            kernel.specialisation.effort == Effort::ForcedLanes);
  return obstacle.empty() ? wide : RegionPlan{.why_scalar = std::move(obstacle)};
}

}  // namespace

std::vector<RegionPlan> build_regions(Kernel& kernel, std::span<const Suspension> suspensions) {
  std::vector<RegionPlan> plans(suspensions.size(), {.has_scalar_code = false});
  for (const auto [point, plan] : llvm::enumerate(plans)) {
    if (suspensions[point].resumes()) plan = try_lanes(kernel, suspensions, point);
    if (plan.has_scalar_code) RegionBuilder(kernel, point, {}).build();
  }
  std::exchange(kernel.function, nullptr)->eraseFromParent();
  return plans;
}

}  // namespace kernscope::core::emulator
