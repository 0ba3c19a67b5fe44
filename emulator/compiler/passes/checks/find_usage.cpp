#include <bit>

#include "emulator/compiler/passes/common/passes.hpp"

namespace kernscope::core::emulator {
namespace {

/// Equal for global objects that are the same memory.
std::optional<std::size_t> alias_class_of(const Kernel& kernel, const ObjectInfo& object) {
  if (!object.parameter) return object.variable;
  if (object.space == Space::Local || kernel.specialisation.arguments.empty()) return std::nullopt;
  return kernel.specialisation.arguments[*object.parameter].memory;
}

}  // namespace

void find_usage(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses) {
  KernelLayout& layout = kernel.layout;
  const auto note = [&](const Reach& reach, const Usage& usage) {
    if (reach.anything) layout.wild_usage.add(usage);
    for (const std::uint32_t object : reach.objects) layout.objects[object].usage.add(usage);
  };
  for (const Access& access : accesses) note(access.target.reach, access.usage());
  for (const llvm::CallInst* call : calls_to(Primitive::GroupOp, GroupOp::Copy, *kernel.function)) {
    const unsigned shift = std::countr_zero(constant_operand(*call, 6));
    note(pointers.reach_of(call->getArgOperand(1)),
         {.written = true, .plain_write = true, .copied_into = true, .granule_shift = shift});
    note(pointers.reach_of(call->getArgOperand(2)),
         {.read = true, .plain_read = true, .granule_shift = shift});
  }

  std::map<std::size_t, Usage> by_memory;
  for (const auto [index, object] : llvm::enumerate(layout.objects)) {
    const auto memory = alias_class_of(kernel, object);
    if (memory || pointers.escapes(index)) object.usage.add(layout.wild_usage);
    if (memory) by_memory[*memory].add(object.usage);
  }
  for (ObjectInfo& object : layout.objects) {
    if (const auto memory = alias_class_of(kernel, object)) object.usage = by_memory[*memory];
  }
}

}  // namespace kernscope::core::emulator
