#pragma once

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include <set>
#include <vector>

namespace kernscope::core::emulator::simd {

/// Gives each loop a preheader, one latch and exits of its own, with a phi for each value that leaves it.
/// Returns false if some cycle has several entries, and so is no loop.
bool put_in_loop_form(llvm::Function& function);

/// The order in which lanes that have parted run a function's blocks, and where they meet again.
///
/// It is the dominator tree, except that a loop's exits hang from its preheader, and so come after the whole
/// loop. Lanes wait at a block until the walk of the tree gets there.
class BlockTree {
 public:
  struct Node {
    llvm::BasicBlock* block = nullptr;
    unsigned parent = 0;
    unsigned end = 0;  ///< The index after the last of its descendants.
    /// Lanes may come by different edges, or in different iterations, and must wait for each other.
    bool is_join = false;
    bool is_partial = false;  ///< Only some of its parent's lanes may come; for a header, may go round.
  };

  /// The function is in loop form.
  explicit BlockTree(llvm::Function& function);

  /// Parents first, and each block before those that it leads to, back edges aside.
  [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }
  [[nodiscard]] unsigned index_of(const llvm::BasicBlock* block) const { return indices_.at(block); }
  [[nodiscard]] const Node& node_of(const llvm::BasicBlock* block) const { return nodes_[index_of(block)]; }
  [[nodiscard]] const llvm::LoopInfo& loops() const { return loops_; }
  [[nodiscard]] bool is_header(unsigned index) const { return loops_.isLoopHeader(nodes_[index].block); }
  /// Whether its parent alone leads to it.
  [[nodiscard]] bool follows_parent(unsigned index) const;
  /// Whether all the lanes of its parent get there.
  [[nodiscard]] bool is_inevitable(unsigned index) const;
  /// The nearest block, it or an ancestor, at which lanes may have dropped out; else the entry.
  [[nodiscard]] const llvm::BasicBlock* mask_owner(const llvm::BasicBlock* block) const;

  /// Lanes may take different edges from this block.
  void diverge_at(const llvm::BasicBlock& block);

 private:
  /// Block i stands at 2i, and the end of a loop's iteration just before what follows the loop. A tie goes to
  /// the inner loop, so the second number is the complement of the header's index.
  using Place = std::pair<unsigned, unsigned>;
  using Children = llvm::DenseMap<const llvm::BasicBlock*, llvm::SmallVector<llvm::BasicBlock*, 2>>;

  void add_subtree(llvm::BasicBlock* block, unsigned parent, const Children& children);
  [[nodiscard]] Place place_of_edge(unsigned from, const llvm::BasicBlock* to) const;
  void add_successors(unsigned index, std::set<Place>& waiting) const;
  void diverge_loop(unsigned header, std::set<Place>& waiting);
  [[nodiscard]] bool contains(unsigned ancestor, unsigned index) const {
    return ancestor <= index && index < nodes_[ancestor].end;
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  std::vector<Node> nodes_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> indices_;
};

}  // namespace kernscope::core::emulator::simd
