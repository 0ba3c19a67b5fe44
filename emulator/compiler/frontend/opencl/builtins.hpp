#pragma once

#include <llvm/IR/Instructions.h>

#include "emulator/compiler/frontend/opencl/mangled_name.hpp"
#include "emulator/compiler/ir/primitives.hpp"
#include "model/types/element_type.hpp"

namespace kernscope::core::emulator::opencl {

/// Replaces calls to the builtins that touch memory, ids or other work-items with instructions and
/// primitives. The rest are pure functions, which the library defines.
void lower_builtins(llvm::Module& module);

/// One call being lowered. The builder stands just before it, at its source location.
struct BuiltinCall {
  BuiltinCall(llvm::CallInst& call, MangledName name) : call(call), name(name), builder(&call) {}

  [[nodiscard]] llvm::Value* operator[](unsigned index) const { return call.getArgOperand(index); }
  [[nodiscard]] unsigned size() const { return call.arg_size(); }
  /// The type of the first parameter, or of what it points to.
  [[nodiscard]] ElementType first_type() const;

  llvm::CallInst& call;
  MangledName name;
  Builder builder;
};

// Each returns what replaces the call (for a void builtin, any value), or null if it is not of that family.
llvm::Value* lower_work_item_builtin(BuiltinCall& builtin);
llvm::Value* lower_memory_builtin(BuiltinCall& builtin);
llvm::Value* lower_atomic_builtin(BuiltinCall& builtin);
llvm::Value* lower_group_builtin(BuiltinCall& builtin);
llvm::Value* lower_image_builtin(BuiltinCall& builtin);

}  // namespace kernscope::core::emulator::opencl
