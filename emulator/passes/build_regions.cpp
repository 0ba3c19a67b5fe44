// A region is two loops, over rows and over x, around the work-item function inlined for one resume point.
// The inliner copies only the blocks that this point can reach.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "emulator/passes/passes.hpp"
#include "emulator/passes/pipeline.hpp"

namespace kernscope::emulator {
namespace {

class RegionBuilder {
 public:
  RegionBuilder(Kernel& kernel, std::uint32_t point)
      : kernel_(kernel), point_(point), builder_(kernel.module->getContext()) {
    llvm::SmallVector<llvm::Type*> parameters(5, builder_.getInt32Ty());
    parameters[0] = builder_.getPtrTy();
    region_ = llvm::Function::Create(llvm::FunctionType::get(builder_.getInt32Ty(), parameters, false),
                                     llvm::Function::ExternalLinkage, region_name(point), *kernel.module);
    region_->setDoesNotThrow();
    region_->addDereferenceableParamAttr(0, sizeof(GroupState));
  }

  void build() {
    llvm::CallInst* call = emit_loops();
    llvm::BasicBlock* item_block = call->getParent();
    llvm::InlineFunctionInfo inlined;
    llvm::InlineFunction(*call, inlined, false, nullptr, false);
    hoist_uniform_values(*item_block);
    promote_slots();
    drop_unchanged_saves();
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

  void close_loop(llvm::PHINode* index, llvm::Value* end) {
    llvm::Value* next = builder_.CreateAdd(index, builder_.getInt32(1), "", true, true);
    index->addIncoming(next, builder_.GetInsertBlock());
    auto* after = llvm::BasicBlock::Create(builder_.getContext(), "", region_);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, end), index->getParent(), after);
    builder_.SetInsertPoint(after);
  }

  llvm::CallInst* emit_loops() {
    const Size3& size = kernel_.specialisation.local_size;
    llvm::Type* number = builder_.getInt32Ty();
    llvm::Value* state = region_->getArg(0);
    builder_.SetInsertPoint(llvm::BasicBlock::Create(builder_.getContext(), "", region_));
    // All stops are the same if their union and their intersection are.
    llvm::Value* any = builder_.CreateAlloca(number);
    llvm::Value* all = builder_.CreateAlloca(number);
    builder_.CreateStore(builder_.getInt32(0), any);
    builder_.CreateStore(builder_.getInt32(kMixedStops), all);
    llvm::Value* stops = load_invariant(builder_, builder_.getPtrTy(), state, offsetof(GroupState, stops));

    llvm::PHINode* row = open_loop(region_->getArg(1), size[1] * size[2]);
    llvm::Value* y = builder_.CreateURem(row, builder_.getInt32(size[1]));
    llvm::Value* z =
        size[2] == 1 ? builder_.getInt32(0) : builder_.CreateUDiv(row, builder_.getInt32(size[1]));
    llvm::Value* row_start = builder_.CreateMul(row, builder_.getInt32(size[0]), "", true, true);
    llvm::PHINode* x = open_loop(region_->getArg(3), size[0]);
    llvm::Value* item = builder_.CreateAdd(row_start, x, "", true, true);
    llvm::CallInst* stop =
        builder_.CreateCall(kernel_.function, {state, builder_.getInt32(point_), item, x, y, z});
    kernel_.in(
        Memory::Control,
        builder_.CreateStore(
            stop, builder_.CreateGEP(number, stops, builder_.CreateZExt(item, builder_.getInt64Ty()))));
    builder_.CreateStore(builder_.CreateOr(builder_.CreateLoad(number, any), stop), any);
    builder_.CreateStore(builder_.CreateAnd(builder_.CreateLoad(number, all), stop), all);
    close_loop(x, region_->getArg(4));
    close_loop(row, region_->getArg(2));

    llvm::Value* common = builder_.CreateLoad(number, all);
    llvm::Value* uniform = builder_.CreateICmpEQ(common, builder_.CreateLoad(number, any));
    builder_.CreateRet(builder_.CreateSelect(uniform, common, builder_.getInt32(kMixedStops)));
    return stop;
  }

  /// Left in the loop, the setup's loads would sink into branches, from where LLVM cannot hoist them.
  void hoist_uniform_values(llvm::BasicBlock& item_block) {
    llvm::BasicBlock& entry = region_->getEntryBlock();
    const auto is_uniform = [&](const llvm::Value* value) {
      const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
      return instruction == nullptr || instruction->getParent() == &entry;
    };
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(item_block)) {
      const bool movable =
          instruction.hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
          (!instruction.mayReadFromMemory() && llvm::isSafeToSpeculativelyExecute(&instruction));
      if (movable && llvm::all_of(instruction.operand_values(), is_uniform)) {
        instruction.moveBefore(entry.getTerminator()->getIterator());
      }
    }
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
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*region_))) {
      auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      const auto* load =
          store != nullptr ? llvm::dyn_cast<llvm::LoadInst>(store->getValueOperand()) : nullptr;
      if (load != nullptr && load->getPointerOperand() == store->getPointerOperand() &&
          kernel_.is_in(Memory::Saved, *store)) {
        store->eraseFromParent();
      }
    }
  }

  Kernel& kernel_;
  std::uint32_t point_;
  Builder builder_;
  llvm::Function* region_ = nullptr;
};

}  // namespace

void build_regions(Kernel& kernel) {
  for (const auto [point, stop] : llvm::enumerate(kernel.layout.stops)) {
    if (stop.resumes()) RegionBuilder(kernel, point).build();
  }
  std::exchange(kernel.function, nullptr)->eraseFromParent();
}

}  // namespace kernscope::emulator
