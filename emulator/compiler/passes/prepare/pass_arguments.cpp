#include <fmt/format.h>

#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

llvm::Value* add_object(Kernel& kernel, ObjectInfo object, llvm::Value* host, llvm::Type* pointer_type) {
  kernel.tables.objects.push_back(std::move(object));
  kernel.object_hosts.push_back(host);
  Builder& setup = kernel.setup();
  return call_primitive(setup, Primitive::Object, {setup.getInt32(kernel.tables.objects.size() - 1)},
                        pointer_type);
}

Space space_of(const Parameter& parameter) {
  if (parameter.kind == ParameterKind::LocalPointer) return Space::Local;
  return parameter.kind == ParameterKind::ConstantPointer ? Space::Constant : Space::Global;
}

/// A pointer's slot in the argument block holds its offset into its buffer.
llvm::Value* pass(Kernel& kernel, const llvm::Argument& argument) {
  const Parameter& parameter = kernel.signature.parameters.at(argument.getArgNo());
  const std::uint64_t slot = kernel.tables.argument_bytes;
  const bool is_value = !kernel.specialisation.is_pointer[argument.getArgNo()];
  kernel.tables.argument_offsets.push_back(slot);
  kernel.tables.argument_bytes +=
      aligned_size(std::max(is_value ? parameter.size : 0, sizeof(std::uint64_t)));
  llvm::Value* block = kernel.state(offsetof(GroupState, arguments));
  Builder& setup = kernel.setup();
  ObjectInfo object{.declaration = {.name = parameter.name}, .space = space_of(parameter)};
  if (parameter.kind == ParameterKind::Sampler) {
    const Sampler& sampler = kernel.specialisation.samplers.at(argument.getArgNo());
    return setup.CreateIntToPtr(setup.getInt64(sampler.bits()), argument.getType());
  }
  if (is_value && argument.getType()->isPointerTy()) {
    object.space = Space::Constant;
    object.size = parameter.size;
    object.argument_offset = slot;
    return add_object(kernel, object, setup.CreatePtrAdd(block, setup.getInt64(slot)), argument.getType());
  }
  if (is_value) return load_invariant(setup, argument.getType(), block, slot);

  object.parameter = argument.getArgNo();
  object.is_named_by_buffer = parameter.kind == ParameterKind::Value;
  if (parameter.size != 0 && !object.is_named_by_buffer) {
    object.declaration.element_name = parameter.type_name;
    object.declaration.element_size = parameter.size;
  }
  object.is_image = parameter.kind == ParameterKind::Image;
  if (object.is_image) {
    const ElementType pixel = kernel.specialisation.images.at(argument.getArgNo()).pixel();
    object.declaration.element_name = pixel.name();
    object.declaration.element_size = pixel.size();
  }
  const bool is_integer = argument.getType()->isIntegerTy();
  llvm::Value* start =
      add_object(kernel, object, nullptr, is_integer ? setup.getPtrTy() : argument.getType());
  if (is_integer) start = setup.CreatePtrToInt(start, argument.getType());
  if (!kernel.specialisation.buffer_offsets) return start;
  llvm::Value* offset = load_invariant(setup, setup.getInt64Ty(), block, slot);
  return is_integer ? setup.CreateAdd(start, offset) : setup.CreatePtrAdd(start, offset);
}

}  // namespace

void pass_arguments(Kernel& kernel) {
  llvm::Function* body = kernel.module->getFunction(function_name(kernel.signature));
  if (body->arg_size() != kernel.signature.parameters.size()) {
    throw InputError(
        kernel.signature.where,
        fmt::format("kernel '{}' has a parameter of a type that is not supported", kernel.signature.name));
  }
  body->setLinkage(llvm::Function::InternalLinkage);
  llvm::SmallVector<llvm::Value*> arguments;
  for (const llvm::Argument& argument : body->args()) arguments.push_back(pass(kernel, argument));
  Builder(kernel.function->back().getTerminator())
      .CreateCall(body, arguments)
      ->setAttributes(body->getAttributes());
}

}  // namespace kernscope::core::emulator
