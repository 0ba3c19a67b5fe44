#pragma once

#include <optional>

#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator::simd {

/// Turns short copies of a fixed size into a load and a store, which lanes can do together.
void expand_copies(llvm::Function& function);

/// Lays out several work-items' copies of a private array word by word, so that the same element of
/// neighbouring work-items is one vector.
class Interleaving {
 public:
  /// Nothing if the array's address escapes, or it is accessed in ways that share no word size.
  static std::optional<Interleaving> plan(llvm::AllocaInst& variable);

  [[nodiscard]] std::uint64_t word_size() const { return word_size_; }
  /// Replaces the variable. `start` is the first word of the work-item's own, among `copies` of them.
  void apply(llvm::Value* start, llvm::Value* copies) const;

 private:
  struct Use {
    llvm::Instruction* access;
    llvm::Value* offset;
    std::uint64_t size;
  };

  bool add_uses_of(llvm::Instruction& pointer, llvm::Value* offset);
  bool add_access(const llvm::Use& pointer, llvm::Value* offset);
  void rewrite(const Use& use, llvm::Value* start, llvm::Value* copies) const;

  std::vector<Use> uses_;
  std::vector<llvm::Instruction*> pointers_;  ///< Each before those that are derived from it.
  std::uint64_t word_size_ = 8;
};

/// Interleaves each stack array that can be, for the lanes of one vector.
void interleave_stack(llvm::Function& function, unsigned width);

}  // namespace kernscope::core::emulator::simd
