#include "emulator/compiler/simd/block_tree.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LoopSimplify.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

namespace kernscope::core::emulator::simd {

bool put_in_loop_form(llvm::Function& function) {
  llvm::EliminateUnreachableBlocks(function);
  llvm::DominatorTree dominators(function);
  llvm::LoopInfo loops(dominators);
  llvm::ReversePostOrderTraversal<const llvm::Function*> order(&function);
  if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops)) return false;
  for (llvm::Loop* loop : llvm::to_vector(loops))
    llvm::simplifyLoop(loop, &dominators, &loops, nullptr, nullptr, nullptr, false);
  for (llvm::Loop* loop : loops) llvm::formLCSSARecursively(*loop, dominators, &loops, nullptr);
  return llvm::all_of(loops.getLoopsInPreorder(),
                      [](const llvm::Loop* loop) { return loop->isLoopSimplifyForm(); });
}

BlockTree::BlockTree(llvm::Function& function) : dominators_(function), loops_(dominators_) {
  Children children;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    if (block->isEntryBlock()) continue;
    const llvm::BasicBlock* parent = dominators_.getNode(block)->getIDom()->getBlock();
    for (const llvm::Loop* loop = loops_.getLoopFor(parent); loop != nullptr && !loop->contains(block);
         loop = loops_.getLoopFor(parent)) {
      parent = loop->getLoopPreheader();
    }
    children[parent].push_back(block);
  }
  add_subtree(&function.getEntryBlock(), 0, children);
}

void BlockTree::add_subtree(llvm::BasicBlock* block, unsigned parent, const Children& children) {
  const unsigned index = nodes_.size();
  indices_[block] = index;
  nodes_.push_back({block, parent});
  for (const bool directly : {true, false}) {
    for (llvm::BasicBlock* child : children.lookup(block)) {
      if ((child->getUniquePredecessor() == block) == directly) add_subtree(child, index, children);
    }
  }
  nodes_[index].end = nodes_.size();
}

bool BlockTree::follows_parent(unsigned index) const {
  return is_header(index) ||
         nodes_[index].block->getUniquePredecessor() == nodes_[nodes_[index].parent].block;
}

BlockTree::Place BlockTree::place_of_edge(unsigned from, const llvm::BasicBlock* to) const {
  const unsigned target = index_of(to);
  return target > from ? Place{2 * target, 0} : Place{2 * nodes_[target].end - 1, ~target};
}

bool BlockTree::is_inevitable(unsigned index) const {
  for (unsigned before = nodes_[index].parent; before < index; ++before) {
    for (const llvm::BasicBlock* next : llvm::successors(nodes_[before].block)) {
      if (place_of_edge(before, next).first > 2 * index) return false;
    }
  }
  return true;
}

const llvm::BasicBlock* BlockTree::mask_owner(const llvm::BasicBlock* block) const {
  unsigned index = index_of(block);
  while (index != 0 && !nodes_[index].is_partial) index = nodes_[index].parent;
  return nodes_[index].block;
}

void BlockTree::add_successors(unsigned index, std::set<Place>& waiting) const {
  for (const llvm::BasicBlock* next : llvm::successors(nodes_[index].block))
    waiting.insert(place_of_edge(index, next));
}

void BlockTree::diverge_loop(unsigned header, std::set<Place>& waiting) {
  nodes_[header].is_partial = true;
  llvm::SmallVector<llvm::BasicBlock*> exits;
  loops_.getLoopFor(nodes_[header].block)->getExitBlocks(exits);
  for (const llvm::BasicBlock* exit : exits) waiting.emplace(2 * index_of(exit), 0);
}

// Follows the lanes forwards, earliest first, until they all wait at one place.
void BlockTree::diverge_at(const llvm::BasicBlock& block) {
  const unsigned branch = index_of(&block);
  std::set<Place> waiting;
  add_successors(branch, waiting);
  if (waiting.size() < 2) return;
  while (!waiting.empty()) {
    const Place place = waiting.extract(waiting.begin()).value();
    if (place.first % 2 != 0) {
      if (contains(~place.second, branch)) diverge_loop(~place.second, waiting);
      continue;
    }
    Node& node = nodes_[place.first / 2];
    // Elsewhere the lanes have all come through the parent, and this branch does not divide them further.
    if (contains(node.parent, branch)) {
      node.is_join |= !follows_parent(place.first / 2);
      node.is_partial |= !waiting.empty();
    }
    if (!waiting.empty()) add_successors(place.first / 2, waiting);
  }
}

}  // namespace kernscope::core::emulator::simd
