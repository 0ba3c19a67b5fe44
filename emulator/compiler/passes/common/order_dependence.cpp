#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/passes/common/analyses.hpp"

namespace kernscope::core::emulator {
namespace {

bool sees_order(const llvm::CallInst& call, Primitive primitive) {
  switch (primitive) {
    case Primitive::Spin: return true;
    case Primitive::Ordering: return call.arg_size() > 3;
    case Primitive::WarpOp: return enum_operand<WarpOp>(call, 0) == WarpOp::ActiveMask;
    case Primitive::Service: return makes_call(call, row_of(calls::read_clock));
    default: return false;
  }
}

}  // namespace

bool commutes(const llvm::Instruction& atomic) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic);
  return update != nullptr && update->use_empty() && update->getType()->isIntegerTy() &&
         update->getOperation() >= llvm::AtomicRMWInst::Add &&
         update->getOperation() <= llvm::AtomicRMWInst::UMin &&
         update->getOperation() != llvm::AtomicRMWInst::Nand;
}

bool depends_on_order(const Kernel& kernel) {
  const llvm::Instruction* first_atomic = nullptr;
  for (const llvm::Instruction& instruction : llvm::instructions(*kernel.function)) {
    const auto primitive = primitive_of(instruction);
    if (primitive && sees_order(llvm::cast<llvm::CallInst>(instruction), *primitive)) return true;
    if (!instruction.isAtomic()) continue;
    if (first_atomic == nullptr) first_atomic = &instruction;
    // Sums commute, and so do maxima, but not with each other.
    if (!commutes(instruction) || !instruction.isSameOperationAs(first_atomic)) return true;
  }
  return kernel.tables.uses_heap;
}

}  // namespace kernscope::core::emulator
