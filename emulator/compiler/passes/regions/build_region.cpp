// A region is two loops, over rows and over x, around the work-item function inlined for one resume point.
// For lanes, x goes in steps of their number and the code is that of one lane, which is then widened.

#include "emulator/compiler/passes/regions/build_region.hpp"

#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "emulator/compiler/passes/regions/copy_work_item.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {
namespace {

class RegionBuilder {
 public:
  RegionBuilder(llvm::Function& work_item, std::uint32_t point, unsigned lanes)
      : work_item_(work_item), point_(point), lanes_(lanes), builder_(work_item.getContext()) {
    llvm::SmallVector<llvm::Type*> parameters(5, builder_.getInt32Ty());
    parameters[0] = builder_.getPtrTy();
    region_ = llvm::Function::Create(llvm::FunctionType::get(builder_.getInt32Ty(), parameters, false),
                                     llvm::Function::ExternalLinkage, "", work_item.getParent());
    region_->setDoesNotThrow();
    region_->addDereferenceableParamAttr(0, sizeof(GroupState));
  }

  llvm::Function& build(Shortcuts shortcuts) {
    emit_loops(shortcuts);
    promote_slots();
    drop_unchanged_saves();
    if (lanes_ == 1) simd::lower_marks(*region_);
    return *region_;
  }

 private:
  /// Opens a loop over [first, end), which is not empty and lies below `limit`.
  llvm::PHINode* open_loop(llvm::Value* first, llvm::Value* limit) {
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    auto* header = llvm::BasicBlock::Create(builder_.getContext(), "", region_);
    builder_.CreateBr(header);
    builder_.SetInsertPoint(header);
    llvm::PHINode* index = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    index->addIncoming(first, before);
    builder_.CreateAssumption(builder_.CreateICmpULT(index, limit));
    return index;
  }

  void close_loop(llvm::PHINode* index, llvm::Value* end, unsigned step = 1) {
    llvm::Value* next = builder_.CreateAdd(index, builder_.getInt32(step), "", true, true);
    index->addIncoming(next, builder_.GetInsertBlock());
    auto* after = llvm::BasicBlock::Create(builder_.getContext(), "", region_);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), index->getParent(), after);
    builder_.SetInsertPoint(after);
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

  void emit_loops(Shortcuts shortcuts) {
    llvm::Type* number = builder_.getInt32Ty();
    llvm::Value* state = region_->getArg(0);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "", region_));
    // All suspension points are the same if their union and their intersection are.
    llvm::Value* any = builder_.CreateAlloca(number);
    llvm::Value* all = builder_.CreateAlloca(number);
    builder_.CreateStore(builder_.getInt32(0), any);
    builder_.CreateStore(builder_.getInt32(kMixedPoints), all);
    llvm::Value* points = load_invariant(builder_, builder_.getPtrTy(), state, offsetof(GroupState, points));

    llvm::Value* lane = builder_.getInt32(0);
    if (lanes_ > 1)
      lane = builder_.CreateAnd(simd::call_mark(builder_, simd::Mark::Lane, {}, number), lanes_ - 1);

    const auto size = [&](unsigned axis) {
      return builder_.CreateTrunc(load_local_size(builder_, state, axis), number);
    };
    llvm::Value* width = size(0);
    llvm::Value* height = size(1);
    llvm::Value* depth = size(2);
    llvm::PHINode* row = open_loop(region_->getArg(1), builder_.CreateMul(height, depth));
    llvm::Value* y = builder_.CreateURem(row, height);
    llvm::Value* z = builder_.CreateSelect(builder_.CreateICmpEQ(depth, builder_.getInt32(1)),
                                           builder_.getInt32(0), builder_.CreateUDiv(row, height));
    llvm::Value* row_start = builder_.CreateMul(row, width, "", true, true);
    llvm::PHINode* column =
        open_loop(builder_.CreateAnd(region_->getArg(3), -lanes_), builder_.CreateAnd(width, -lanes_));
    llvm::Value* x = builder_.CreateAdd(column, lane, "", true, true);
    llvm::Value* item = builder_.CreateAdd(row_start, x, "", true, true);
    llvm::Value* reached = copy_work_item(work_item_, point_, shortcuts, builder_,
                                          {state, builder_.getInt32(point_), item, x, y, z});
    builder_
        .CreateStore(reached,
                     builder_.CreateGEP(number, points, builder_.CreateZExt(item, builder_.getInt64Ty())))
        ->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag(builder_.getContext(), Memory::Control));
    builder_.CreateStore(builder_.CreateOr(builder_.CreateLoad(number, any), reached), any);
    builder_.CreateStore(builder_.CreateAnd(builder_.CreateLoad(number, all), reached), all);
    close_loop(column, region_->getArg(4), lanes_);
    close_loop(row, region_->getArg(2));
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
    const llvm::MDNode* saved = alias_tag(builder_.getContext(), Memory::Saved);
    for (llvm::StoreInst* store : find_all<llvm::StoreInst>(*region_)) {
      const auto* load = llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand());
      if (load != nullptr && load->getPointerOperand() == store->getPointerOperand() &&
          store->getMetadata(llvm::LLVMContext::MD_tbaa) == saved) {
        store->eraseFromParent();
      }
    }
  }

  llvm::Function& work_item_;
  std::uint32_t point_;
  unsigned lanes_;
  Builder builder_;
  llvm::Function* region_ = nullptr;
};

}  // namespace

llvm::Function& build_region(llvm::Function& work_item, std::uint32_t point, unsigned lanes,
                             Shortcuts shortcuts) {
  return RegionBuilder(work_item, point, lanes).build(shortcuts);
}

}  // namespace kernscope::core::emulator
