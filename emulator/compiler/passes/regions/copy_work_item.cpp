#include "emulator/compiler/passes/regions/copy_work_item.hpp"

#include <llvm/Analysis/ValueTracking.h>

namespace kernscope::core::emulator {
namespace {

class WorkItemCopier {
 public:
  WorkItemCopier(llvm::Function& work_item, Builder& builder, llvm::ArrayRef<llvm::Value*> arguments)
      : builder_(builder), region_(*builder.GetInsertBlock()->getParent()), setup_(builder.GetInsertBlock()) {
    for (const auto [parameter, argument] : llvm::zip_equal(work_item.args(), arguments))
      copies_[&parameter] = argument;
  }

  llvm::Value* copy_from(llvm::BasicBlock* start, Shortcuts shortcuts) {
    llvm::SmallVector<llvm::Instruction*> made;
    for (const llvm::BasicBlock* block : blocks_from(start, shortcuts)) {
      auto* copy = llvm::BasicBlock::Create(region_.getContext(), "", &region_);
      copies_[block] = copy;
      llvm::BasicBlock* only_way = shortcuts == Shortcuts::LeftOut ? way_without_shortcut(*block) : nullptr;
      for (const llvm::Instruction& instruction : *block) {
        if (only_way != nullptr && &instruction == block->getTerminator()->getOperand(0)) continue;
        const bool is_decided = only_way != nullptr && instruction.isTerminator();
        copies_[&instruction] =
            made.emplace_back(is_decided ? llvm::BranchInst::Create(only_way) : instruction.clone());
        made.back()->insertInto(copy, copy->end());
      }
    }
    for (llvm::Instruction* instruction : made) connect(*instruction);
    builder_.CreateBr(llvm::cast<llvm::BasicBlock>(copies_[start]));
    return join_returns(made);
  }

 private:
  void connect(llvm::Instruction& copy) {
    if (auto* phi = llvm::dyn_cast<llvm::PHINode>(&copy)) {
      phi->removeIncomingValueIf(
          [&](unsigned edge) { return !copies_.contains(phi->getIncomingBlock(edge)); }, false);
      for (unsigned edge = 0; edge < phi->getNumIncomingValues(); ++edge)
        phi->setIncomingBlock(edge, llvm::cast<llvm::BasicBlock>(copies_[phi->getIncomingBlock(edge)]));
    }
    for (llvm::Use& operand : copy.operands()) operand.set(copy_of(operand));
  }

  /// Only those of the setup block's values that the region uses are copied.
  llvm::Value* copy_of(llvm::Value* value) {
    if (llvm::Value* known = copies_.lookup(value)) return known;
    const auto* original = llvm::dyn_cast<llvm::Instruction>(value);
    if (original == nullptr) return value;
    llvm::Instruction* copy = original->clone();
    connect(*copy);
    if (is_same_for_all(*copy)) {
      copy->insertBefore(region_.getEntryBlock().getTerminator()->getIterator());
    } else {
      copy->insertInto(setup_, setup_->end());
    }
    return copies_[value] = copy;
  }

  /// Left in the loops, the setup's loads would sink into branches, from where LLVM cannot hoist them.
  static bool is_same_for_all(const llvm::Instruction& copy) {
    const bool is_movable = llvm::isa<llvm::AllocaInst>(copy) ||
                            copy.hasMetadata(llvm::LLVMContext::MD_invariant_load) ||
                            (!copy.mayReadFromMemory() && llvm::isSafeToSpeculativelyExecute(&copy));
    return is_movable && llvm::all_of(copy.operand_values(), [](const llvm::Value* operand) {
             const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
             return source == nullptr || source->getParent()->isEntryBlock();
           });
  }

  llvm::Value* join_returns(llvm::ArrayRef<llvm::Instruction*> made) {
    builder_.SetInsertPoint(llvm::BasicBlock::Create(region_.getContext(), "", &region_));
    llvm::PHINode* next = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    for (llvm::Instruction* instruction : made) {
      if (!llvm::isa<llvm::ReturnInst>(instruction)) continue;
      next->addIncoming(instruction->getOperand(0), instruction->getParent());
      Builder(instruction).CreateBr(next->getParent());
      instruction->eraseFromParent();
    }
    return next;
  }

  Builder& builder_;
  llvm::Function& region_;
  llvm::BasicBlock* setup_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> copies_;
};

}  // namespace

llvm::BasicBlock* resume_block(llvm::Function& work_item, std::uint32_t point) {
  auto& dispatch = llvm::cast<llvm::SwitchInst>(*work_item.getEntryBlock().getTerminator());
  return dispatch.findCaseValue(Builder(dispatch.getContext()).getInt32(point))->getCaseSuccessor();
}

llvm::SmallVector<std::uint32_t> points_reached(llvm::ArrayRef<llvm::BasicBlock*> blocks) {
  llvm::SmallVector<std::uint32_t> points;
  for (const llvm::BasicBlock* block : blocks) {
    if (const auto* end = llvm::dyn_cast<llvm::ReturnInst>(block->getTerminator()))
      points.push_back(llvm::cast<llvm::ConstantInt>(end->getOperand(0))->getZExtValue());
  }
  return points;
}

llvm::Value* copy_work_item(llvm::Function& work_item, std::uint32_t point, Shortcuts shortcuts,
                            Builder& builder, llvm::ArrayRef<llvm::Value*> arguments) {
  return WorkItemCopier(work_item, builder, arguments).copy_from(resume_block(work_item, point), shortcuts);
}

}  // namespace kernscope::core::emulator
