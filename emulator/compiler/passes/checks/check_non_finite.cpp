#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {
namespace {

/// Empty if the instruction cannot make a new non-finite value.
std::string operation_of(const llvm::Instruction& instruction) {
  if (!instruction.getType()->isFPOrFPVectorTy() || primitive_of(instruction)) return "";
  switch (instruction.getOpcode()) {
    case llvm::Instruction::FAdd: return "addition";
    case llvm::Instruction::FSub: return "subtraction";
    case llvm::Instruction::FMul: return "multiplication";
    case llvm::Instruction::FDiv: return "division";
    case llvm::Instruction::FRem: return "remainder";
    case llvm::Instruction::FPTrunc: return "conversion";
    case llvm::Instruction::Call: break;
    default: return "";
  }
  const llvm::Function* callee = llvm::cast<llvm::CallInst>(instruction).getCalledFunction();
  if (callee->getIntrinsicID() == llvm::Intrinsic::fmuladd) return "multiply-add";
  return "call of " + plain_name(callee->getName());
}

llvm::Value* is_finite(Builder& builder, llvm::Value* value) {
  return builder.createIsFPClass(value, llvm::fcFinite);
}

void check(Kernel& kernel, llvm::Instruction& instruction, std::string operation) {
  llvm::SmallVector<llvm::Value*, 3> inputs(llvm::make_filter_range(
      instruction.operand_values(),
      [](const llvm::Value* operand) { return operand->getType()->isFPOrFPVectorTy(); }));
  if (inputs.empty()) return;  // nan() is meant to make one.
  Builder builder(instruction.getNextNode());
  const unsigned components = component_count(instruction.getType());
  llvm::Value* made = builder.CreateNot(is_finite(builder, &instruction));
  for (llvm::Value* input : inputs) {
    llvm::Value* finite = is_finite(builder, input);
    if (finite->getType() != made->getType()) {
      finite = builder.CreateNot(any_component(builder, builder.CreateNot(finite)));
      if (components > 1) finite = builder.CreateVectorSplat(components, finite);
    }
    made = builder.CreateAnd(made, finite);
  }
  begin_rare_case(builder, any_component(builder, made));
  // The value in the first component that went wrong; NaN, which no input is, if it has no such component.
  const auto shown = [&](llvm::Value* value) -> llvm::Value* {
    if (value == nullptr ||
        (component_count(value->getType()) != components && value->getType()->isVectorTy())) {
      return llvm::ConstantFP::getNaN(builder.getDoubleTy());
    }
    if (!value->getType()->isVectorTy()) return builder.CreateFPCast(value, builder.getDoubleTy());
    llvm::Value* chosen = builder.CreateExtractElement(value, components - 1);
    for (unsigned component = components - 1; component-- > 0;) {
      llvm::Value* wrong = builder.CreateExtractElement(made, component);
      chosen = builder.CreateSelect(wrong, builder.CreateExtractElement(value, component), chosen);
    }
    return builder.CreateFPCast(chosen, builder.getDoubleTy());
  };
  const std::uint32_t site = kernel.add_site(instruction);
  kernel.tables.sites[site].operation = std::move(operation);
  inputs.resize(2);
  kernel.call_at_site(builder, calls::non_finite, site, shown(&instruction), shown(inputs[0]),
                      shown(inputs[1]));
}

}  // namespace

void check_non_finite(Kernel& kernel) {
  const llvm::SmallVector<llvm::Instruction*> all(
      llvm::make_pointer_range(llvm::instructions(*kernel.function)));
  for (llvm::Instruction* instruction : llvm::reverse(all)) {
    if (std::string operation = operation_of(*instruction); !operation.empty())
      check(kernel, *instruction, std::move(operation));
  }
}

}  // namespace kernscope::core::emulator
