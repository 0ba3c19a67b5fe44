#include <llvm/IR/InstIterator.h>

#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

llvm::Value* value_of(Kernel& kernel, Primitive primitive, unsigned axis) {
  Builder& setup = kernel.setup();
  const auto field = [&](std::size_t array) {
    return kernel.state(array + axis * sizeof(std::uint64_t), setup.getInt64Ty());
  };
  switch (primitive) {
    case Primitive::LocalId: return setup.CreateZExt(kernel.local_id(axis), setup.getInt64Ty());
    case Primitive::LocalSize: return kernel.local_size(axis);
    case Primitive::LinearId: return setup.CreateZExt(kernel.item(), setup.getInt64Ty());
    case Primitive::SharedBytes: return field(offsetof(GroupState, shared_bytes));
    case Primitive::GroupId: return field(offsetof(GroupState, group_id));
    case Primitive::NumGroups: return field(offsetof(GroupState, num_groups));
    case Primitive::GlobalOffset: return field(offsetof(GroupState, global_offset));
    default: return field(offsetof(GroupState, rank));
  }
}

}  // namespace

void lower_ids(Kernel& kernel) {
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(*kernel.function))) {
    const auto primitive = primitive_of(instruction);
    if (!primitive || *primitive > Primitive::Rank) continue;
    replace_and_erase(instruction, value_of(kernel, *primitive,
                                            constant_operand(llvm::cast<llvm::CallInst>(instruction), 0)));
  }
}

}  // namespace kernscope::core::emulator
