#include "emulator/compiler/frontend/opencl/builtins.hpp"

#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/Module.h>

namespace kernscope::core::emulator::opencl {
namespace {

llvm::Value* lower_printf(BuiltinCall& builtin) {
  if (builtin.name.base != "printf") return nullptr;
  const llvm::SmallVector<llvm::Value*> operands(builtin.call.args());
  return call_primitive(builtin.builder, Primitive::Print, operands, builtin.call.getType());
}

/// Builtins are all mangled but for these, so a user's own prototype cannot be taken for one.
bool may_be_builtin(const llvm::Function& function) {
  const llvm::StringRef name = function.getName();
  return function.isDeclaration() && (name.starts_with("_Z") || name.starts_with("__to_") ||
                                      name == "printf" || name == "__translate_sampler_initializer");
}

}  // namespace

ElementType BuiltinCall::first_type() const {
  llvm::StringRef text = name.parameters;
  text.consume_front("P");
  if (text.starts_with("U3AS")) text = text.substr(5);
  text = text.ltrim("VK");
  text.consume_front("U7_Atomic");
  ElementType type;
  if (text.consume_front("Dv") && !text.consumeInteger(10, type.width)) text.consume_front("_");
  type.scalar = llvm::StringSwitch<Scalar>(text)
                    .StartsWith("c", Scalar::I8)
                    .StartsWith("s", Scalar::I16)
                    .StartsWith("t", Scalar::U16)
                    .StartsWith("i", Scalar::I32)
                    .StartsWith("j", Scalar::U32)
                    .StartsWith("l", Scalar::I64)
                    .StartsWith("m", Scalar::U64)
                    .StartsWith("Dh", Scalar::F16)
                    .StartsWith("f", Scalar::F32)
                    .StartsWith("d", Scalar::F64)
                    .Default(Scalar::U8);
  return type;
}

void lower_builtins(llvm::Module& module) {
  llvm::SmallVector<llvm::CallInst*> calls;
  for (llvm::Function& function : module) {
    if (!may_be_builtin(function)) continue;
    for (llvm::User* user : function.users()) {
      auto* call = llvm::dyn_cast<llvm::CallInst>(user);
      if (call != nullptr && call->getCalledFunction() == &function) calls.push_back(call);
    }
  }
  for (llvm::CallInst* call : calls) {
    BuiltinCall builtin(*call, MangledName(call->getCalledFunction()->getName()));
    for (const auto lower : {lower_work_item_builtin, lower_atomic_builtin, lower_group_builtin,
                             lower_memory_builtin, lower_image_builtin, lower_printf}) {
      if (llvm::Value* result = lower(builtin)) {
        replace_and_erase(*call, result);
        break;
      }
    }
  }
}

}  // namespace kernscope::core::emulator::opencl
