#include "emulator/compiler/passes/common/access.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include <bit>

namespace kernscope::core::emulator {

llvm::Value* Access::after(llvm::Value* value) const {
  if (join == nullptr) return value;
  llvm::PHINode* merged = Builder(&join->front()).CreatePHI(value->getType(), 2);
  for (llvm::BasicBlock* path : llvm::predecessors(join)) {
    merged->addIncoming(path == refused ? llvm::Constant::getNullValue(value->getType()) : value, path);
  }
  return merged;
}

llvm::SmallVector<Access::Piece, 2> Access::pieces() const {
  std::uint64_t components = components_of(*instruction);
  if (components == 0) return {{0, size}};
  const std::uint64_t component_size = llvm::getLoadStoreType(instruction)->getScalarSizeInBits() / 8;
  llvm::SmallVector<Piece, 2> runs;
  while (components != 0) {
    const int first = std::countr_zero(components);
    const int count = std::countr_one(components >> first);
    runs.push_back({first * component_size, llvm::ConstantInt::get(size->getType(), count * component_size)});
    components &= ~std::uint64_t{0} << (first + count);
  }
  return runs;
}

Usage Access::usage() const {
  Usage usage{.read = reads(kind),
              .plain_read = traits.kind_for(kind) == AccessKind::Read && !traits.is_ignored,
              .written = writes(kind),
              .plain_write = kind == AccessKind::Write && !traits.is_ignored && !traits.stores_one_value,
              .scoped_atomic = traits.extent != Extent::Device};
  usage.late_read = usage.plain_read && !traits.ends_before_barrier;
  usage.polled = !usage.written && !target.reach.anything && has_hint(*instruction, AccessHint::Polls);
  usage.copied_into = kind == AccessKind::Write && is_copy(*instruction) && !is_assumed_defined;
  if (usage.written && !llvm::isa<llvm::MemIntrinsic>(instruction))
    usage.widest_store = llvm::cast<llvm::ConstantInt>(size)->getZExtValue();
  std::uint64_t edges = alignment.value() | 1U << usage.granule_shift;
  for (const Piece& piece : pieces()) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(piece.size);
    edges |= piece.start | (constant != nullptr ? constant->getZExtValue() : 1);
  }
  usage.finest_shift = std::countr_zero(edges);
  // One wild access of a byte would otherwise cost every buffer a cell for each of its bytes.
  usage.granule_shift = target.reach.anything ? std::max(usage.finest_shift, 2U) : usage.finest_shift;
  return usage;
}

std::optional<std::size_t> alias_class_of(const Kernel& kernel, const ObjectInfo& object) {
  if (!object.parameter) return object.variable;
  if (object.space == Space::Local || kernel.specialisation.arguments.empty()) return std::nullopt;
  return kernel.specialisation.arguments[*object.parameter].memory;
}

std::optional<Space> common_space(const Kernel& kernel, const Reach& reach) {
  std::optional<Space> common;
  for (const std::uint32_t object : reach.objects) {
    if (object == 0) continue;
    Space space = kernel.tables.objects[object].space;
    if (space == Space::Constant) space = Space::Global;
    if (common && space != common) return std::nullopt;
    common = space;
  }
  return common;
}

llvm::Value* is_in_global_memory(const Kernel& kernel, Builder& builder, const Target& target) {
  if (const auto space = common_space(kernel, target.reach)) return builder.getInt1(space == Space::Global);
  llvm::Value* space =
      load_invariant(builder, builder.getInt8Ty(), target.descriptor, offsetof(Object, space));
  return builder.CreateICmpULE(space, builder.getInt8(static_cast<std::uint8_t>(Space::Constant)));
}

llvm::Value* object_field(Kernel& kernel, Builder& builder, const Target& target, std::size_t field) {
  return load_invariant(target.reach.only_object() ? kernel.setup() : builder, builder.getInt64Ty(),
                        target.descriptor, field);
}

llvm::Value* host_address(Kernel& kernel, Builder& builder, const Target& target, std::size_t field) {
  const auto space = common_space(kernel, target.reach);
  if (space == Space::Global) {
    return load_invariant(target.reach.only_object() ? kernel.setup() : builder, builder.getPtrTy(),
                          target.descriptor, field);
  }
  llvm::Value* offset = object_field(kernel, builder, target, field);
  if (space == Space::Private) return builder.CreatePtrAdd(kernel.frame(), offset);
  llvm::Value* in_local = builder.CreatePtrAdd(kernel.state(offsetof(GroupState, local)), offset);
  if (space == Space::Local) return in_local;
  llvm::Value* actual =
      load_invariant(builder, builder.getInt8Ty(), target.descriptor, offsetof(Object, space));
  const auto is = [&](Space which) {
    return builder.CreateICmpEQ(actual, builder.getInt8(static_cast<std::uint8_t>(which)));
  };
  llvm::Value* in_frame = builder.CreatePtrAdd(kernel.frame(), offset);
  llvm::Value* absolute = builder.CreateIntToPtr(offset, builder.getPtrTy());
  llvm::Value* not_local = builder.CreateSelect(is(Space::Private), in_frame, absolute);
  return builder.CreateSelect(is(Space::Local), in_local, not_local);
}

}  // namespace kernscope::core::emulator
