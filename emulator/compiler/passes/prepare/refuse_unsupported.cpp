#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

bool is_supported(const llvm::IntrinsicInst& call) {
  if (llvm::isa<llvm::MemIntrinsic>(call) || call.isLifetimeStartOrEnd()) return true;
  const auto is_pointer = [](const llvm::Value* value) { return value->getType()->isPtrOrPtrVectorTy(); };
  return call.doesNotAccessMemory() && !call.getCalledFunction()->isTargetIntrinsic() && !is_pointer(&call) &&
         llvm::none_of(call.args(), is_pointer);
}

std::string objection_to_call(const llvm::CallBase& call) {
  const llvm::Function* callee = call.getCalledFunction();
  if (call.isInlineAsm()) return "inline assembly is not supported";
  if (callee == nullptr) return "calls through pointers, or with the wrong parameters, are not supported";
  const std::string name = callee->getName().str();
  if (const auto* intrinsic = llvm::dyn_cast<llvm::IntrinsicInst>(&call)) {
    return is_supported(*intrinsic) ? "" : fmt::format("the compiler builtin {} is not supported", name);
  }
  if (primitive_of(call) || (is_opaque(*callee) && !callee->isDeclaration())) return "";
  if (!callee->isDeclaration())
    return fmt::format("function '{}' cannot be inlined, which is not supported", name);
  return fmt::format("function '{}' is not defined in the source, and is not a supported builtin",
                     llvm::demangle(name));
}

std::string objection_to(const llvm::Instruction& instruction) {
  if (primitive_of(instruction) == Primitive::Refusal) return refusal_of(instruction).str();
  if (primitive_of(instruction) == Primitive::Ordering) return "";
  if (const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction)) {
    if (std::string objection = objection_to_call(*call); !objection.empty()) return objection;
  }
  const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(&instruction);
  if (variable != nullptr && !variable->isStaticAlloca()) return "arrays of variable size are not supported";
  if (llvm::isa<llvm::IndirectBrInst, llvm::VAArgInst>(instruction)) {
    return fmt::format("the instruction '{}' is not supported", instruction.getOpcodeName());
  }
  for (const llvm::Use& use : instruction.operands()) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (llvm::isa<llvm::Function, llvm::BlockAddress>(use) && (call == nullptr || !call->isCallee(&use))) {
      return "pointers to code are not supported";
    }
  }
  return "";
}

}  // namespace

void refuse_unsupported(Kernel& kernel) {
  for (const llvm::Instruction& instruction : llvm::instructions(*kernel.function)) {
    if (const std::string objection = objection_to(instruction); !objection.empty()) {
      const llvm::DILocation* location = nearest_location(instruction);
      throw InputError(location != nullptr ? source_location(location) : kernel.signature.where, objection);
    }
  }
}

}  // namespace kernscope::core::emulator
