#pragma once

#include <vector>

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// In the frame, a private object's flag is the byte before it, so that any pointer can find it.
inline constexpr std::uint64_t kScopeFlagBytes = 1;

/// Gives a flag to each private object that may be used after its block has ended, and turns the InScope
/// primitives into stores to those. Most kernels need none.
class ScopeFlags {
 public:
  /// The accesses are not guarded yet.
  ScopeFlags(Kernel& kernel, const Pointers& pointers, const std::vector<Access>& accesses);

  /// An i1 that says whether the target is out of scope; null if it cannot be.
  llvm::Value* has_ended(Builder& builder, const Target& target) const;

 private:
  static llvm::Value* load(Builder& builder, llvm::Value* flag);

  Kernel& kernel_;
  std::vector<llvm::Value*> flags_;  ///< By object; null if it has none.
  bool escaped_may_end_ = false;
};

}  // namespace kernscope::core::emulator
