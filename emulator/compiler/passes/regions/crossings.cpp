#include "emulator/compiler/passes/regions/crossings.hpp"

#include <llvm/ADT/SetVector.h>

#include "emulator/compiler/ir/liveness.hpp"
#include "emulator/compiler/passes/regions/warp_shortcuts.hpp"

namespace kernscope::core::emulator {
namespace {

/// Saving a value as it is made costs a store in each turn of a loop around that.
constexpr std::size_t kMostSaves = 6;

using Walk = llvm::SmallSetVector<const llvm::BasicBlock*, 16>;

void add_predecessors(Walk& blocks, const llvm::BasicBlock& block, Shortcuts shortcuts) {
  for (const llvm::BasicBlock* before : llvm::predecessors(&block)) {
    const llvm::BasicBlock* only_way =
        shortcuts == Shortcuts::LeftOut ? way_without_shortcut(*before) : nullptr;
    if (only_way == nullptr || only_way == &block) blocks.insert(before);
  }
}

}  // namespace

Crossings::Crossings(llvm::ArrayRef<Cut> cuts, std::span<const Suspension> suspensions)
    : suspensions_(suspensions) {
  for (const Cut& cut : cuts) {
    if (suspensions[cut.point].resumes()) by_resume_[cut.resume] = &cut;
  }
}

llvm::SmallVector<const Cut*> Crossings::first_cuts(const llvm::Instruction& value) const {
  const BlockSet live = blocks_that_need(value);
  llvm::SmallVector<const Cut*> cuts;
  Walk blocks;
  blocks.insert(value.getParent());
  for (std::size_t next = 0; next < blocks.size() && cuts.size() <= kMostSaves; ++next) {
    for (const llvm::BasicBlock* after : llvm::successors(blocks[next])) {
      if (!live.contains(after)) continue;
      if (const Cut* cut = by_resume_.lookup(after)) {
        cuts.push_back(cut);
      } else {
        blocks.insert(after);
      }
    }
  }
  return cuts;
}

llvm::SmallVector<const Cut*> Crossings::last_cuts(const llvm::Instruction& value,
                                                   llvm::ArrayRef<const Cut*> saves) const {
  llvm::SmallSetVector<const Cut*, 4> cuts;
  for (const Shortcuts shortcuts : {Shortcuts::LeftOut, Shortcuts::Taken}) {
    Walk blocks(llvm::from_range, blocks_that_use(value));
    for (const Cut* cut : saves) blocks.insert(cut->suspend);
    for (std::size_t next = 0; next < blocks.size(); ++next) {
      const llvm::BasicBlock* block = blocks[next];
      if (block == value.getParent()) continue;
      if (const Cut* cut = by_resume_.lookup(block)) {
        if (shortcuts == Shortcuts::LeftOut || !may_be_passed(suspensions_[cut->point])) cuts.insert(cut);
        continue;
      }
      add_predecessors(blocks, *block, shortcuts);
    }
  }
  return llvm::to_vector(cuts);
}

Crossings::Plan Crossings::plan_for(const llvm::Instruction& value) const {
  Plan plan{first_cuts(value)};
  if (plan.saves.empty()) return plan;
  if (plan.saves.size() > kMostSaves) plan.saves.clear();
  plan.restores = last_cuts(value, plan.saves);
  return plan;
}

}  // namespace kernscope::core::emulator
