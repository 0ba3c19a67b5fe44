#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/SROA.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Local.h>

#include "emulator/compiler/ir/long_blocks.hpp"
#include "emulator/compiler/passes/regions/regions.hpp"

namespace kernscope::core::emulator {
namespace {

/// Each check asks the setup block for the same few values.
void merge_setup(llvm::BasicBlock& setup) {
  std::map<llvm::SmallVector<const void*>, llvm::Instruction*> known;
  for (llvm::Instruction& value : llvm::make_early_inc_range(setup)) {
    if (llvm::isa<llvm::AllocaInst>(value) || value.isTerminator() ||
        (value.mayReadOrWriteMemory() && !value.hasMetadata(llvm::LLVMContext::MD_invariant_load)))
      continue;
    llvm::SmallVector<const void*> key{value.getOpcodeName(), value.getType()};
    llvm::append_range(key, value.operand_values());
    llvm::Instruction* first = known.try_emplace(key, &value).first->second;
    if (first != &value && first->isIdenticalTo(&value)) replace_and_erase(value, first);
  }
}

/// Most checks of private variables decide themselves, once those are in SSA form.
void fold_checks(llvm::Function& function) {
  const llvm::SimplifyQuery query(function.getDataLayout());
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    if (!block->isEntryBlock() && llvm::pred_empty(block)) {
      llvm::changeToUnreachable(&*block->getFirstNonPHIIt());
      continue;
    }
    for (llvm::Instruction& instruction : llvm::make_early_inc_range(*block)) {
      if (instruction.use_empty() || instruction.mayHaveSideEffects() ||
          instruction.getType()->isFPOrFPVectorTy())
        continue;
      llvm::Value* value = llvm::simplifyInstruction(&instruction, query);
      if (value != nullptr && !llvm::isa<llvm::UndefValue>(value)) replace_and_erase(instruction, value);
    }
    llvm::ConstantFoldTerminator(block);
  }
  llvm::EliminateUnreachableBlocks(function);
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(llvm::drop_begin(function))) {
    if (block.getSinglePredecessor() != &function.getEntryBlock()) llvm::MergeBlockIntoPredecessor(&block);
  }
}

/// LLVM's pass would also look for dead branches, which takes longer than all the rest here.
void erase_dead_code(llvm::Function& function) {
  llvm::DenseSet<const llvm::Value*> needed;
  llvm::SmallVector<const llvm::Instruction*> open;
  const auto need = [&](const llvm::Value* value) {
    if (llvm::isa<llvm::Instruction>(value) && needed.insert(value).second)
      open.push_back(llvm::cast<llvm::Instruction>(value));
  };
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    if (instruction.isTerminator() || instruction.mayHaveSideEffects()) need(&instruction);
    while (!open.empty()) llvm::for_each(open.pop_back_val()->operand_values(), need);
  }
  const auto dead =
      find_all(function, [&](const llvm::Instruction& value) { return !needed.contains(&value); });
  for (llvm::Instruction* value : dead) value->dropAllReferences();
  for (llvm::Instruction* value : dead) value->eraseFromParent();
}

void promote_stack(llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  llvm::SROAPass(llvm::SROAOptions::PreserveCFG).run(function, analyses);
}

}  // namespace

void tidy(Kernel& kernel) {
  llvm::Function& function = *kernel.function;
  merge_setup(function.getEntryBlock());
  split_long_blocks(function);
  promote_stack(function);
  if (kernel.specialisation.stepping == Stepping::Off) fold_checks(function);
  erase_dead_code(function);
}

}  // namespace kernscope::core::emulator
