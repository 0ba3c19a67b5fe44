#pragma once

// A value may live across hundreds of suspension points, and so may hundreds of others. Saving and restoring
// each at each would make code that grows with their product. So a value is saved only where it first
// crosses one, and restored only in the regions that use it.

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// The work-item returns at the end of `suspend`, which until then branches to `resume`.
struct Cut {
  std::uint32_t point;
  llvm::BasicBlock* suspend;
  llvm::BasicBlock* resume;
};

class Crossings {
 public:
  /// `cuts` must outlive it.
  Crossings(llvm::ArrayRef<Cut> cuts, std::span<const Suspension> suspensions);

  struct Plan {
    llvm::SmallVector<const Cut*> saves;  ///< If there are none, it is saved where it is made.
    llvm::SmallVector<const Cut*> restores;
  };
  /// Without `restores` if the value crosses no suspension point.
  [[nodiscard]] Plan plan_for(const llvm::Instruction& value) const;

 private:
  [[nodiscard]] llvm::SmallVector<const Cut*> first_cuts(const llvm::Instruction& value) const;
  [[nodiscard]] llvm::SmallVector<const Cut*> last_cuts(const llvm::Instruction& value,
                                                        llvm::ArrayRef<const Cut*> saves) const;

  std::span<const Suspension> suspensions_;
  llvm::DenseMap<const llvm::BasicBlock*, const Cut*> by_resume_;
};

}  // namespace kernscope::core::emulator
