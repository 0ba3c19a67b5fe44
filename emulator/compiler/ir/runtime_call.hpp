#pragma once

#include <span>

#include "emulator/abi/runtime_calls.hpp"
#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator {

/// What a call into the runtime may do, as LLVM sees it.
enum class Effect : std::uint8_t {
  None,     ///< A pure lookup.
  Reports,  ///< Rare; changes only the runtime's own state.
  Reads,    ///< Changes only the runtime's own state, but looks at the kernel's memory.
  Any,
};

/// A row of abi/runtime_calls.inc.
struct RuntimeCall {
  std::string_view symbol;
  Effect effect;
  const void* function;
  const void* entry;  ///< What generated code calls: the function, within a guard if it can throw.
  llvm::FunctionType* (*type)(llvm::LLVMContext&);
};

std::span<const RuntimeCall> runtime_calls();

const RuntimeCall& row_of(const void* function);
template <class Result, class... Parameters>
const RuntimeCall& row_of(Result (*function)(Parameters...)) {
  return row_of(reinterpret_cast<const void*>(function));
}

llvm::CallInst* call_runtime(Builder& builder, const RuntimeCall& row,
                             llvm::ArrayRef<llvm::Value*> arguments);
/// As in `call_runtime(builder, calls::find_object, state, address)`.
template <class Result, class... Parameters, class... Values>
llvm::CallInst* call_runtime(Builder& builder, Result (*function)(Parameters...), Values*... arguments) {
  static_assert(sizeof...(Values) == sizeof...(Parameters));
  return call_runtime(builder, row_of(function), {arguments...});
}

/// Emits a Service: a call that lower_primitives will give its state, work-item and site.
llvm::CallInst* call_service(Builder& builder, const RuntimeCall& row,
                             llvm::ArrayRef<llvm::Value*> operands = {});

/// Whether the instruction makes that call, directly or as a Service.
bool makes_call(const llvm::Instruction& instruction, const RuntimeCall& row);

}  // namespace kernscope::core::emulator
