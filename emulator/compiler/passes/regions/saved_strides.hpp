#pragma once

#include <memory>

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

namespace simd {
class Analysis;
}

/// Carries strides across suspension points. A region alone sees only that a value comes from each
/// work-item's slot, and would gather with a loop counter that they all share.
class SavedStrides {
 public:
  /// Comes after the cuts are made, and before any value is saved. Without lanes, it notes nothing.
  SavedStrides(Kernel& kernel, bool barriers_divide_all_alike);
  ~SavedStrides();

  /// `load` brings `value` back at the start of `resume`, after a suspension point.
  void note(llvm::LoadInst& load, const llvm::Instruction& value, const llvm::BasicBlock& resume,
            const Suspension& suspension) const;

 private:
  /// Whether lanes that resume there together are sure to be in the same iteration of every loop.
  [[nodiscard]] bool keeps_step(const llvm::BasicBlock& resume, const Suspension& suspension) const;

  std::unique_ptr<simd::Analysis> analysis_;
  bool barriers_keep_step_;
};

}  // namespace kernscope::core::emulator
