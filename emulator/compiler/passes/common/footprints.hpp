#pragma once

#include <llvm/IR/Dominators.h>

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Puts accesses to local memory into formulas. A test that has none is taken to let all work-items through.
class Footprints {
 public:
  explicit Footprints(const Kernel& kernel);

  /// Whether these accesses to one local object leave each byte that is written to one team. A team is that
  /// many consecutive work-items. False if it cannot be told.
  bool are_apart(llvm::ArrayRef<const Access*> accesses, std::uint32_t team);

 private:
  std::optional<std::uint32_t> formula_of(const llvm::Value* value, unsigned depth = 0);
  std::optional<Formula> translate(const llvm::Value& value, unsigned depth);
  /// Zero for the work-items that cannot reach the block.
  std::uint32_t reaching(const llvm::BasicBlock* block);
  std::uint32_t narrow(std::uint32_t before, const llvm::BasicBlock& block);

  const Kernel& kernel_;
  llvm::DominatorTree dominators_;
  llvm::DenseMap<const llvm::Value*, std::optional<std::uint32_t>> values_;
  llvm::DenseMap<const llvm::BasicBlock*, std::uint32_t> blocks_;
};

}  // namespace kernscope::core::emulator
