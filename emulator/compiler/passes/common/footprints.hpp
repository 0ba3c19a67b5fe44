#pragma once

// The local size is known when a kernel is compiled. So where an access's offset depends on nothing but local
// ids, as in tile[y][x ^ 1], it can be worked out for every work-item, and so can a test such as `id < 32`
// that guards it. Any other test is taken to let all work-items through.

#include <llvm/IR/Dominators.h>

#include <deque>
#include <vector>

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

class Footprints {
 public:
  explicit Footprints(const Kernel& kernel);

  /// Whether these accesses to one local object leave each byte that is written to one team. A team is that
  /// many consecutive work-items. False if it cannot be told.
  bool are_apart(llvm::ArrayRef<const Access*> accesses, std::uint32_t team);

 private:
  /// One for each work-item, zero-extended.
  using Values = std::vector<std::uint64_t>;

  /// Null if they are not known.
  const Values* values_of(const llvm::Value* value, unsigned depth = 0);
  const Values* evaluate(const llvm::Instruction& instruction, unsigned depth);
  /// Zero for the work-items that cannot reach the block.
  const Values& reaching(const llvm::BasicBlock* block);
  const Values* narrow(const Values* before, const llvm::BasicBlock& block);
  template <class Function>
  const Values* tabulate(const Function& of_item);
  bool afford(std::uint64_t steps);

  std::uint32_t items_;
  std::uint64_t spent_ = 0;
  llvm::DominatorTree dominators_;
  std::deque<Values> tables_;
  llvm::DenseMap<const llvm::Value*, const Values*> known_;  ///< Of blocks too.
};

}  // namespace kernscope::core::emulator
