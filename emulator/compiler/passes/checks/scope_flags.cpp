#include "emulator/compiler/passes/checks/scope_flags.hpp"

#include "emulator/compiler/ir/liveness.hpp"

namespace kernscope::core::emulator {
namespace {

struct Life {
  llvm::SmallVector<const llvm::Instruction*> uses;
  llvm::SmallVector<const llvm::Instruction*, 2> starts;
  llvm::SmallVector<const llvm::Instruction*, 2> ends;
};

bool opens_scope(const llvm::CallInst& marker) { return constant_operand(marker, 1) != 0; }

/// By object.
std::vector<Life> lives_of(const Kernel& kernel, const std::vector<Access>& accesses) {
  std::vector<Life> lives(kernel.tables.objects.size());
  for (const llvm::CallInst* marker : calls_to(Primitive::InScope, *kernel.function)) {
    Life& life = lives[constant_operand(*marker, 0)];
    (opens_scope(*marker) ? life.starts : life.ends).push_back(marker);
  }
  for (const Access& access : accesses) {
    for (const std::uint32_t object : access.target.reach.objects)
      lives[object].uses.push_back(access.instruction);
  }
  return lives;
}

}  // namespace

ScopeFlags::ScopeFlags(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses)
    : kernel_(kernel), flags_(kernel.tables.objects.size()) {
  const std::vector<Life> lives = lives_of(kernel, accesses);
  llvm::SmallVector<const llvm::Instruction*> wild_uses;
  for (const Access& access : accesses) {
    if (access.target.reach.anything) wild_uses.push_back(access.instruction);
  }

  std::vector<bool> may_dangle;
  for (const auto [index, life] : llvm::enumerate(lives)) {
    const bool escapes = pointers.escapes(index);
    may_dangle.push_back(may_outlive(life.uses, life.starts, life.ends) ||
                         (escapes && (escaped_may_end_ || may_outlive(wild_uses, life.starts, life.ends))));
    escaped_may_end_ |= escapes && may_dangle.back();
  }
  Builder& setup = kernel.setup();
  for (const auto [index, object] : llvm::enumerate(kernel.tables.objects)) {
    if (object.space != Space::Private) continue;
    if (pointers.escapes(index) && escaped_may_end_) {
      flags_[index] = setup.CreatePtrAdd(kernel.object_hosts[index], setup.getInt64(-kScopeFlagBytes));
    } else if (may_dangle[index]) {
      flags_[index] = setup.CreateAlloca(setup.getInt8Ty());
    }
  }
  for (llvm::CallInst* marker : calls_to(Primitive::InScope, *kernel.function)) {
    Builder builder(marker);
    if (llvm::Value* flag = flags_[constant_operand(*marker, 0)])
      in(Memory::Private, builder.CreateStore(builder.getInt8(opens_scope(*marker) ? 0 : 1), flag));
    marker->eraseFromParent();
  }
}

llvm::Value* ScopeFlags::load(Builder& builder, llvm::Value* flag) {
  return builder.CreateIsNotNull(in(Memory::Private, builder.CreateLoad(builder.getInt8Ty(), flag)));
}

llvm::Value* ScopeFlags::has_ended(Builder& builder, const Target& target) const {
  if (const auto object = target.reach.only_object())
    return flags_[*object] != nullptr ? load(builder, flags_[*object]) : nullptr;
  const auto has_flag = [&](std::uint32_t object) { return flags_[object] != nullptr; };
  if (target.reach.anything ? !escaped_may_end_ : llvm::none_of(target.reach.objects, has_flag))
    return nullptr;
  llvm::Value* space =
      load_invariant(builder, builder.getInt8Ty(), target.descriptor, offsetof(Object, space));
  llvm::Value* is_private =
      builder.CreateICmpEQ(space, builder.getInt8(static_cast<std::uint8_t>(Space::Private)));
  llvm::Value* start = object_field(kernel_, builder, target, offsetof(Object, host));
  // For other memory, any byte of the frame will do.
  llvm::Value* offset = builder.CreateSelect(
      is_private, builder.CreateSub(start, builder.getInt64(kScopeFlagBytes)), builder.getInt64(0));
  return builder.CreateAnd(is_private, load(builder, builder.CreatePtrAdd(kernel_.frame(), offset)));
}

}  // namespace kernscope::core::emulator
