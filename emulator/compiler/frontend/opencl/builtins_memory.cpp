// Builtins that take a pointer. Each becomes one plain access, so that a finding describes the whole call.

#include <llvm/IR/Module.h>

#include "emulator/abi/kernel_layout.hpp"
#include "emulator/compiler/frontend/opencl/builtins.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

/// An opaque function that calls the library's version on a variable of its own, and returns both what that
/// stored and, if there is one, its result. It takes the first `inputs` arguments; an offset is passed as 0.
llvm::Function* pure_twin(const BuiltinCall& builtin, unsigned inputs, llvm::Type* stored) {
  llvm::Function* original = builtin.call.getCalledFunction();
  const std::string name = "pure." + original->getName().str();
  if (llvm::Function* existing = original->getParent()->getFunction(name)) return existing;
  llvm::SmallVector<llvm::Type*> results{stored};
  if (!original->getReturnType()->isVoidTy()) results.push_back(original->getReturnType());
  auto* type = llvm::FunctionType::get(llvm::StructType::get(stored->getContext(), results),
                                       original->getFunctionType()->params().take_front(inputs), false);
  auto* twin = llvm::Function::Create(type, llvm::Function::InternalLinkage, name, original->getParent());
  mark_opaque(*twin);
  Builder builder(llvm::BasicBlock::Create(twin->getContext(), "", twin));
  llvm::Value* variable = builder.CreateAlloca(stored);
  llvm::SmallVector<llvm::Value*> arguments(llvm::make_pointer_range(twin->args()));
  arguments.resize(builtin.size() - 1, builder.getInt64(0));
  arguments.push_back(builder.CreateAddrSpaceCast(variable, builtin[builtin.size() - 1]->getType()));
  llvm::Value* result = builder.CreateCall(original, arguments);
  llvm::SmallVector<llvm::Value*> values{builder.CreateLoad(stored, variable)};
  if (results.size() > 1) values.push_back(result);
  builder.CreateAggregateRet(values.data(), values.size());
  return twin;
}

/// fract, sincos and the others that return a second result through their last argument.
llvm::Value* lower_two_results(BuiltinCall& builtin) {
  const llvm::StringRef name = builtin.name.base;
  Builder& builder = builtin.builder;
  llvm::Type* stored = builtin.call.getType();
  if (name == "frexp" || name == "lgamma_r" || name == "remquo") {
    stored = stored->getWithNewType(builder.getInt32Ty());
  } else if (name != "fract" && name != "modf" && name != "sincos") {
    return nullptr;
  }
  const llvm::SmallVector<llvm::Value*> inputs(llvm::drop_end(builtin.call.args()));
  llvm::Value* both = builder.CreateCall(pure_twin(builtin, inputs.size(), stored), inputs);
  builder.CreateStore(builder.CreateExtractValue(both, 0), builtin[builtin.size() - 1]);
  return builder.CreateExtractValue(both, 1);
}

/// vloadN and vstoreN, with their half and aligned forms.
llvm::Value* lower_vector_access(BuiltinCall& builtin) {
  llvm::StringRef form = builtin.name.base;
  const bool is_load = form.consume_front("vload");
  if (!is_load && !form.consume_front("vstore")) return nullptr;
  const bool aligned = form.consume_front("a");
  Builder& builder = builtin.builder;
  llvm::Type* in_registers = is_load ? builtin.call.getType() : builtin[0]->getType();
  llvm::Type* in_memory =
      form.starts_with("_half") ? in_registers->getWithNewType(builder.getHalfTy()) : in_registers;
  const std::uint64_t component_size = in_memory->getScalarSizeInBits() / 8;
  const std::uint64_t stride = component_size * (aligned ? llvm::PowerOf2Ceil(component_count(in_memory))
                                                         : component_count(in_memory));
  const llvm::Align alignment(aligned ? stride : component_size);
  llvm::Value* offset = builder.CreateMul(builtin[builtin.size() - 2], builder.getInt64(stride));
  llvm::Value* address = builder.CreatePtrAdd(builtin[builtin.size() - 1], offset);
  if (is_load)
    return builder.CreateFPExt(builder.CreateAlignedLoad(in_memory, address, alignment), in_registers);
  const bool directed_rounding = form.contains("_rt") && !form.ends_with("_rte");
  llvm::Value* value =
      directed_rounding
          ? builder.CreateExtractValue(builder.CreateCall(pure_twin(builtin, 1, in_memory), builtin[0]), 0)
          : builder.CreateFPTrunc(builtin[0], in_memory);
  return builder.CreateAlignedStore(value, address, alignment);
}

llvm::Value* points_into(BuiltinCall& builtin, Space space) {
  Builder& builder = builtin.builder;
  llvm::Value* actual = call_primitive(builder, Primitive::SpaceOf, {builtin[0]}, builder.getInt32Ty());
  return builder.CreateICmpEQ(actual, operand(builder, space));
}

llvm::Value* narrow_pointer(BuiltinCall& builtin, Space space) {
  llvm::Value* matches = points_into(builtin, space);
  llvm::Type* type = builtin.call.getType();
  return builtin.builder.CreateSelect(matches, builtin.builder.CreateAddrSpaceCast(builtin[0], type),
                                      llvm::Constant::getNullValue(type));
}

}  // namespace

llvm::Value* lower_memory_builtin(BuiltinCall& builtin) {
  const llvm::StringRef name = builtin.name.base;
  Builder& builder = builtin.builder;
  if (name == "prefetch") return builtin[0];
  if (name == "__to_global") return narrow_pointer(builtin, Space::Global);
  if (name == "__to_local") return narrow_pointer(builtin, Space::Local);
  if (name == "__to_private") return narrow_pointer(builtin, Space::Private);
  if (name == "get_fence") {
    return builder.CreateSelect(points_into(builtin, Space::Local), builder.getInt32(kFenceLocal),
                                builder.getInt32(kFenceGlobal));
  }
  if (llvm::Value* result = lower_vector_access(builtin)) return result;
  return lower_two_results(builtin);
}

}  // namespace kernscope::core::emulator::opencl
