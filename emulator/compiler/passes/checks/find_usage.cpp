#include <bit>

#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {

Usage find_usage(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses) {
  KernelTables& tables = kernel.tables;
  Usage wild;
  const auto note = [&](const Reach& reach, const Usage& usage) {
    if (reach.anything) wild.add(usage);
    for (const std::uint32_t object : reach.objects) tables.objects[object].usage.add(usage);
  };
  for (const Access& access : accesses) note(access.target.reach, access.usage());
  for (const llvm::CallInst* call : calls_to(Primitive::GroupOp, GroupOp::Copy, *kernel.function)) {
    const unsigned shift = std::countr_zero(constant_operand(*call, 6));
    note(pointers.reach_of(call->getArgOperand(1)), {.written = true,
                                                     .plain_write = true,
                                                     .copied_into = true,
                                                     .finest_shift = shift,
                                                     .granule_shift = shift});
    note(
        pointers.reach_of(call->getArgOperand(2)),
        {.read = true, .plain_read = true, .late_read = true, .finest_shift = shift, .granule_shift = shift});
  }

  std::map<std::size_t, Usage> by_memory;
  for (const auto [index, object] : llvm::enumerate(tables.objects)) {
    const auto memory = alias_class_of(kernel, object);
    if (memory || pointers.escapes(index)) object.usage.add(wild);
    if (memory) by_memory[*memory].add(object.usage);
  }
  for (ObjectInfo& object : tables.objects) {
    if (const auto memory = alias_class_of(kernel, object)) object.usage = by_memory[*memory];
  }
  return wild;
}

}  // namespace kernscope::core::emulator
