#include "emulator/compiler/ir/runtime_call.hpp"

#include <llvm/IR/Module.h>

#include <algorithm>
#include <array>

namespace kernscope::core::emulator {
namespace {

template <auto kCall, class Result, class... Arguments>
Result keeping_failure(GroupState* state, Arguments... arguments) noexcept {
  try {
    return kCall(state, arguments...);
  } catch (...) {
    *state->failure = std::current_exception();
    return Result();
  }
}

template <class Value>
llvm::Type* type_for(llvm::LLVMContext& context) {
  if constexpr (std::is_void_v<Value>) {
    return llvm::Type::getVoidTy(context);
  } else if constexpr (std::is_pointer_v<Value>) {
    return llvm::PointerType::getUnqual(context);
  } else {
    return std::is_same_v<Value, double> ? llvm::Type::getDoubleTy(context)
                                         : llvm::Type::getIntNTy(context, 8 * sizeof(Value));
  }
}

template <class Result, class... Parameters>
llvm::FunctionType* function_type(llvm::LLVMContext& context) {
  return llvm::FunctionType::get(type_for<Result>(context), {type_for<Parameters>(context)...}, false);
}

template <auto kCall, class Result, class State, class... Parameters>
RuntimeCall make_row(std::string_view symbol, Effect effect, Result (*entry)(State, Parameters...)) {
  if constexpr (!std::is_nothrow_invocable_v<decltype(kCall), State, Parameters...>)
    entry = keeping_failure<kCall, Result, Parameters...>;
  return {symbol, effect, reinterpret_cast<const void*>(kCall), reinterpret_cast<const void*>(entry),
          function_type<Result, State, Parameters...>};
}

void describe_effect(llvm::Function& callee, Effect effect) {
  callee.setDoesNotThrow();
  callee.setWillReturn();
  if (effect == Effect::None) {
    callee.setDoesNotAccessMemory();
    callee.setSpeculatable();
  } else if (effect == Effect::Reports) {
    callee.setOnlyAccessesInaccessibleMemory();
    callee.addFnAttr(llvm::Attribute::Cold);
  } else if (effect == Effect::Reads) {
    callee.setMemoryEffects(llvm::MemoryEffects::readOnly() | llvm::MemoryEffects::inaccessibleMemOnly());
  }
}

}  // namespace

std::span<const RuntimeCall> runtime_calls() {
#define CALL(name, effect, ...) make_row<calls::name>("kernscope_" #name, Effect::effect, calls::name),
  static const std::array rows{
#include "emulator/abi/runtime_calls.inc"
  };
  return rows;
}

const RuntimeCall& row_of(const void* function) {
  const auto row = std::ranges::find(runtime_calls(), function, &RuntimeCall::function);
  invariant(row != runtime_calls().end(), "generated code calls only what runtime_calls.inc lists");
  return *row;
}

llvm::CallInst* call_runtime(Builder& builder, const RuntimeCall& row,
                             llvm::ArrayRef<llvm::Value*> arguments) {
  llvm::FunctionType* type = row.type(builder.getContext());
  invariant(std::ranges::equal(type->params(), arguments, {}, {}, &llvm::Value::getType),
            "the arguments of a runtime call have the types in its row");
  llvm::FunctionCallee callee = builder.GetInsertBlock()->getModule()->getOrInsertFunction(row.symbol, type);
  describe_effect(*llvm::cast<llvm::Function>(callee.getCallee()), row.effect);
  return builder.CreateCall(callee, arguments);
}

llvm::CallInst* call_service(Builder& builder, const RuntimeCall& row,
                             llvm::ArrayRef<llvm::Value*> operands) {
  llvm::SmallVector<llvm::Value*> all{builder.getInt32(&row - runtime_calls().data())};
  llvm::append_range(all, operands);
  return call_primitive(builder, Primitive::Service, all, row.type(builder.getContext())->getReturnType());
}

bool makes_call(const llvm::Instruction& instruction, const RuntimeCall& row) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr) return false;
  if (primitive_of(*call) == Primitive::Service) return &runtime_calls()[constant_operand(*call, 0)] == &row;
  return std::string_view(call->getCalledOperand()->getName()) == row.symbol;
}

}  // namespace kernscope::core::emulator
