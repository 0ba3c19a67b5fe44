#pragma once

#include "emulator/compiler/passes/common/pointers.hpp"

namespace kernscope::core::emulator {

/// A load, store, atomic or fill, or one side of a copy, after guard_accesses.
struct Access {
  llvm::Instruction* instruction = nullptr;  ///< Runs only if the access is allowed.
  unsigned pointer_operand = 0;
  AccessKind kind = AccessKind::Read;
  llvm::Value* size = nullptr;
  llvm::Align alignment;
  Target target;
  std::uint32_t site = 0;
  llvm::Value* pointer = nullptr;  ///< The device address that the instruction had.
  llvm::Value* host = nullptr;    ///< The host address that it has now, made first thing on the allowed path.
  llvm::Value* result = nullptr;  ///< What the instruction's users now use.
  llvm::CallInst* ordering = nullptr;  ///< An atomic's Ordering primitive, if it has one.
  bool only_carries_over = false;
  bool is_assumed_defined = false;  ///< What it copies into a buffer (checks/defined_copies.hpp).
  RaceTraits traits;
  /// Another access to the same bytes of a buffer always comes before it, in the same work-item.
  bool repeats = false;
  llvm::Value* misaligned = nullptr;    ///< Null if it cannot be.
  llvm::BasicBlock* refused = nullptr;  ///< Runs instead of the instruction; null if nothing can go wrong.
  llvm::BasicBlock* join = nullptr;     ///< Where the two paths meet.

  /// `value`, made beside the instruction, as the code after the access sees it: zero if that was refused.
  [[nodiscard]] llvm::Value* after(llvm::Value* value) const;

  /// Whether a function replaces the atomic's operation.
  [[nodiscard]] bool has_own_operation() const { return ordering != nullptr && ordering->arg_size() > 3; }
  /// Whether it can release or acquire, given fences.
  [[nodiscard]] bool may_synchronise() const { return is_atomic(kind) || traits.polls || traits.may_be_flag; }

  struct Piece {
    std::uint64_t start;
    llvm::Value* size;
  };
  /// The bytes that the source touches: all of them, or runs of a vector's components.
  [[nodiscard]] llvm::SmallVector<Piece, 2> pieces() const;
  [[nodiscard]] Usage usage() const;
};

/// Equal for global objects that are the same memory.
std::optional<std::size_t> alias_class_of(const Kernel& kernel, const ObjectInfo& object);

/// The one address space of all the objects that the pointer may reach, with constant counted as global.
std::optional<Space> common_space(const Kernel& kernel, const Reach& reach);

/// An i1, which is a constant if there is a common space.
llvm::Value* is_in_global_memory(const Kernel& kernel, Builder& builder, const Target& target);

/// A 64-bit field of the target's Object; loaded in the setup block if the object is known.
llvm::Value* object_field(Kernel& kernel, Builder& builder, const Target& target, std::size_t field);

/// The host address that a field such as `host` stands for: an offset in an arena, or an address.
llvm::Value* host_address(Kernel& kernel, Builder& builder, const Target& target, std::size_t field);

}  // namespace kernscope::core::emulator
