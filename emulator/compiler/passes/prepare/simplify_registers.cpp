// Untyped registers and unoptimised calls wrap each value in casts and aggregates. These rewrites hide no
// fault, and let the later passes see what a value is and whether it is used.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PatternMatch.h>

#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

namespace match = llvm::PatternMatch;

/// What a round trip through another type, or through a function's results, started from; null if it is none.
llvm::Value* original_of(llvm::Instruction& instruction) {
  if (auto* extract = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction))
    return llvm::FindInsertedValue(extract->getAggregateOperand(), extract->getIndices());
  llvm::Value* source = nullptr;
  const bool returns =
      match::match(&instruction, match::m_BitCast(match::m_BitCast(match::m_Value(source)))) ||
      match::match(&instruction, match::m_Trunc(match::m_ZExt(match::m_Value(source))));
  return returns && source->getType() == instruction.getType() ? source : nullptr;
}

/// LLVM counts a loop's trips only if it branches on the comparison itself.
void branch_on_comparison(llvm::BranchInst& branch) {
  llvm::Value* condition = nullptr;
  while (branch.isConditional() &&
         match::match(branch.getCondition(), match::m_Not(match::m_Value(condition)))) {
    branch.setCondition(condition);
    branch.swapSuccessors();
  }
}

bool is_unused_wrapping(const llvm::Instruction& instruction) {
  return instruction.use_empty() && !instruction.getParent()->isEntryBlock() &&
         (llvm::isa<llvm::CastInst, llvm::InsertValueInst, llvm::ExtractValueInst>(instruction) ||
          instruction.isBitwiseLogicOp() || instruction.isShift() ||
          primitive_of(instruction) == Primitive::Read);
}

}  // namespace

void simplify_registers(Kernel& kernel) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*kernel.function))) {
    if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(&instruction)) branch_on_comparison(*branch);
    if (llvm::Value* original = original_of(instruction)) replace_and_erase(instruction, original);
  }
  for (llvm::BasicBlock* block : llvm::post_order(kernel.function)) {
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::reverse(*block))) {
      if (is_unused_wrapping(instruction)) instruction.eraseFromParent();
    }
  }
}

}  // namespace kernscope::core::emulator
