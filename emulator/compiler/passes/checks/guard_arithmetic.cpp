
#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {
namespace {

bool is_never(const llvm::Value* condition) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(condition);
  return constant != nullptr && constant->isNullValue();
}

/// Division by zero gives zero; the one signed quotient that overflows wraps, as it does on GPUs.
void guard_division(Kernel& kernel, llvm::Instruction& division) {
  Builder builder(&division);
  llvm::Value* dividend = division.getOperand(0);
  llvm::Value* divisor = division.getOperand(1);
  llvm::Type* type = division.getType();
  llvm::Value* by_zero = builder.CreateIsNull(divisor);
  llvm::Value* unsafe = by_zero;
  if (division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem) {
    llvm::Value* by_minus_one = builder.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
    llvm::Value* lowest =
        llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    if (!is_never(by_minus_one)) {
      unsafe =
          builder.CreateOr(unsafe, builder.CreateAnd(by_minus_one, builder.CreateICmpEQ(dividend, lowest)));
    }
  }
  if (is_never(unsafe)) return;
  division.setOperand(1, builder.CreateSelect(unsafe, llvm::ConstantInt::get(type, 1), divisor));
  if (is_never(by_zero)) return;
  division.setOperand(0, builder.CreateSelect(by_zero, llvm::Constant::getNullValue(type), dividend));
  begin_rare_case(builder, any_component(builder, by_zero));
  kernel.call_at_site(builder, calls::division_by_zero, kernel.add_site(division));
}

/// `v[i]`: a bad read gives zero, and a bad write changes nothing.
void guard_component(Kernel& kernel, llvm::Instruction& instruction) {
  Builder builder(&instruction);
  llvm::Use& index = instruction.getOperandUse(instruction.getNumOperands() - 1);
  llvm::Value* vector = instruction.getOperand(0);
  const unsigned components = component_count(vector->getType());
  llvm::Value* component = builder.CreateSExtOrTrunc(index, builder.getInt64Ty());
  llvm::Value* outside = builder.CreateICmpUGE(component, builder.getInt64(components));
  if (is_never(outside)) return;
  index.set(builder.CreateSelect(outside, builder.getInt64(0), component));
  if (llvm::isa<llvm::InsertElementInst>(instruction)) {
    llvm::Value* old = builder.CreateExtractElement(vector, std::uint64_t{0});
    instruction.setOperand(1, builder.CreateSelect(outside, old, instruction.getOperand(1)));
  } else {
    instruction.setOperand(
        0, builder.CreateSelect(outside, llvm::Constant::getNullValue(vector->getType()), vector));
  }
  begin_rare_case(builder, outside);
  kernel.call_at_site(builder, calls::bad_component, kernel.add_site(instruction), component,
                      builder.getInt32(components));
}

}  // namespace

void guard_arithmetic(Kernel& kernel) {
  const auto risky = find_all(*kernel.function, [](const llvm::Instruction& one) {
    return one.isIntDivRem() || llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(one);
  });
  for (llvm::Instruction* instruction : llvm::reverse(risky)) {
    (instruction->isIntDivRem() ? guard_division : guard_component)(kernel, *instruction);
  }
}

}  // namespace kernscope::core::emulator
