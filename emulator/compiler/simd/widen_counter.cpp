// Threads that add to one counter take its cache line from each other for every addition. So lanes add their
// total at once, and each works out the value that it would have seen in its turn.

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

/// The one thing that a serial function does, if that is to add to the number that an argument points to.
const llvm::AtomicRMWInst* sole_addition(const llvm::Instruction& call) {
  if (!commutation_of(call)) return nullptr;
  const llvm::AtomicRMWInst* addition = nullptr;
  for (const llvm::Instruction& step : llvm::instructions(callee_of(call))) {
    if (addition == nullptr && llvm::isa<llvm::AtomicRMWInst>(step)) {
      addition = llvm::cast<llvm::AtomicRMWInst>(&step);
    } else if (!llvm::isa<llvm::InsertValueInst, llvm::ReturnInst>(step) &&
               (!step.isTerminator() || step.getNumSuccessors() != 1)) {
      return nullptr;
    }
  }
  return addition != nullptr && addition->getOperation() == llvm::AtomicRMWInst::Add ? addition : nullptr;
}

llvm::Value* passed_for(const llvm::Instruction& call, llvm::Value* operand) {
  const auto* parameter = llvm::dyn_cast<llvm::Argument>(operand);
  return parameter != nullptr ? call.getOperand(parameter->getArgNo()) : operand;
}

llvm::Value* running_totals(Widening& widening, llvm::Value* amounts) {
  llvm::Value* zeros = llvm::Constant::getNullValue(amounts->getType());
  for (unsigned reach = 1; reach < widening.width; reach *= 2) {
    amounts = widening.builder.CreateAdd(
        amounts, widening.builder.CreateShuffleVector(
                     zeros, amounts, llvm::createSequentialMask(widening.width - reach, widening.width, 0)));
  }
  return amounts;
}

}  // namespace

bool adds_to_one_counter(const llvm::Instruction& call, const Analysis& analysis) {
  const llvm::AtomicRMWInst* addition = sole_addition(call);
  return addition != nullptr && analysis.is_uniform(passed_for(call, addition->getOperand(0)));
}

Leaves widen_counter(Widening& widening, const llvm::Instruction& call) {
  Builder& builder = widening.builder;
  const llvm::AtomicRMWInst& addition = *sole_addition(call);
  llvm::Value* amounts =
      blend(builder, widening.mask, widening.vector(passed_for(call, addition.getOperand(1))),
            widening.zeros(addition.getType()).front());
  llvm::Value* totals = running_totals(widening, amounts);
  llvm::Value* old = builder.CreateAtomicRMW(
      llvm::AtomicRMWInst::Add, widening.first(passed_for(call, addition.getOperand(0))),
      builder.CreateExtractElement(totals, widening.width - 1), addition.getAlign(), addition.getOrdering());
  llvm::Value* seen =
      builder.CreateAdd(builder.CreateVectorSplat(widening.width, old), builder.CreateSub(totals, amounts));
  return llvm::cast<llvm::StructType>(call.getType())->isEmptyTy() ? Leaves{} : Leaves{seen};
}

}  // namespace kernscope::core::emulator::simd
