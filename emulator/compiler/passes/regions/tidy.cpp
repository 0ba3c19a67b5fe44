#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/InstructionSimplify.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/PassInstrumentation.h>
#include <llvm/Transforms/Scalar/ADCE.h>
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

template <class Pass>
void run(Pass pass, llvm::Function& function) {
  llvm::FunctionAnalysisManager analyses;
  analyses.registerPass([] { return llvm::PassInstrumentationAnalysis(); });
  analyses.registerPass([] { return llvm::AssumptionAnalysis(); });
  analyses.registerPass([] { return llvm::DominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::PostDominatorTreeAnalysis(); });
  analyses.registerPass([] { return llvm::TargetIRAnalysis(); });
  pass.run(function, analyses);
}

}  // namespace

void tidy(Kernel& kernel) {
  llvm::Function& function = *kernel.function;
  merge_setup(function.getEntryBlock());
  split_long_blocks(function);
  run(llvm::SROAPass(llvm::SROAOptions::PreserveCFG), function);
  if (kernel.specialisation.stepping == Stepping::Off) fold_checks(function);
  run(llvm::ADCEPass(), function);
}

}  // namespace kernscope::core::emulator
