#pragma once

#include <llvm/ADT/DenseMap.h>

#include <optional>
#include <vector>

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// What is known at compile time about the objects that a pointer may point into.
struct Reach {
  llvm::SmallVector<std::uint32_t, 2> objects;  ///< Sorted.
  bool anything = false;                        ///< It came through memory or an integer.
  bool in_member = false;

  [[nodiscard]] std::optional<std::uint32_t> only_object() const {
    return !anything && objects.size() == 1 ? std::optional(objects.front()) : std::nullopt;
  }
  bool operator==(const Reach&) const = default;
};

/// The member array that a pointer is held to, as offsets in its object.
struct Window {
  llvm::Value* start = nullptr;
  llvm::Value* size = nullptr;
  llvm::Value* member = nullptr;
};

/// Values that describe a pointer at run time.
struct Target {
  Reach reach;
  llvm::Value* descriptor = nullptr;  ///< Its object's Object.
  llvm::Value* offset = nullptr;
  Window window;  ///< Only if `reach.in_member`.
};

/// Traces every pointer to the object that it was derived from, and computes its Target beside it.
/// That also answers the SpaceOf primitives.
class Pointers {
 public:
  explicit Pointers(Kernel& kernel);

  [[nodiscard]] Reach reach_of(const llvm::Value* pointer) const;
  [[nodiscard]] Target target_of(llvm::Value* pointer) const;
  /// Whether the object may be reached through its descriptor, and not only by name.
  [[nodiscard]] bool escapes(std::size_t object) const { return escapes_[object]; }

 private:
  [[nodiscard]] Reach derive_reach(const llvm::Instruction& pointer) const;
  void note_escapes(const llvm::Instruction& pointer);
  Target derive_target(llvm::Instruction& pointer);
  Target look_up(Builder& builder, llvm::Value* pointer) const;
  Target enter_member(Builder& builder, const llvm::CallInst& call) const;
  void complete_phi(const llvm::PHINode& phi) const;

  Kernel& kernel_;
  llvm::DenseMap<const llvm::Value*, Target> targets_;
  std::vector<bool> escapes_;
};

}  // namespace kernscope::core::emulator
