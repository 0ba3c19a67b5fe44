// The blocks are written out in the order of the BlockTree. Where lanes stay together, the branches stay as
// they were. Where they part, each edge adds its lanes to a mask at its target, and every way is run in turn,
// unless no lane takes it. Masks and phis are variables until the end.

#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

class FunctionWidener {
 public:
  FunctionWidener(const Analysis& analysis, llvm::Function& scalar, llvm::Function& wide)
      : widening_(analysis, scalar, wide),
        builder_(widening_.builder),
        analysis_(analysis),
        tree_(analysis.tree()),
        wide_(wide),
        targets_(tree_.nodes().size()) {}

  void run() {
    emit_subtree(0, widening_.mask);
    builder_.CreateUnreachable();
    llvm::EliminateUnreachableBlocks(wide_);
    llvm::DominatorTree dominators(wide_);
    llvm::PromoteMemToReg(variables_, dominators);
  }

 private:
  /// What edges to a block need.
  struct Target {
    llvm::BasicBlock* code = nullptr;
    llvm::AllocaInst* waiting = nullptr;  ///< Null if lanes come together, and so jump straight there.
  };

  struct PhiVariables {
    llvm::AllocaInst* first = nullptr;
    llvm::AllocaInst* holds = nullptr;
    llvm::SmallVector<llvm::AllocaInst*, 1> leaves;
  };

  llvm::AllocaInst* variable(llvm::Value* start) {
    llvm::AllocaInst* made = variables_.emplace_back(widening_.new_variable(start->getType()));
    builder_.CreateStore(start, made);
    return made;
  }
  llvm::Value* read(llvm::AllocaInst* from) {
    return from != nullptr ? builder_.CreateLoad(from->getAllocatedType(), from) : nullptr;
  }
  llvm::Value* no_lanes() { return builder_.getIntN(widening_.width, 0); }

  /// Code that follows a jump goes to a block that nothing reaches.
  void jump(llvm::BasicBlock* to, llvm::BasicBlock* go_on_in = nullptr) {
    builder_.CreateBr(to);
    builder_.SetInsertPoint(go_on_in != nullptr ? go_on_in : new_block(builder_));
  }

  void prepare(unsigned index) {
    const BlockTree::Node& node = tree_.nodes()[index];
    if (tree_.is_header(index) || !tree_.follows_parent(index)) targets_[index].code = new_block(builder_);
    if (tree_.is_header(index) ? node.is_partial : node.is_join)
      targets_[index].waiting = variable(no_lanes());
    const auto unset = [&](llvm::Type* type) { return variable(llvm::PoisonValue::get(type)); };
    for (const llvm::PHINode& phi : node.block->phis()) {
      const Uniformity uniformity = analysis_.uniformity_of(&phi);
      PhiVariables& made = phis_[&phi];
      if (uniformity.has_stride()) made.first = unset(phi.getType());
      if (uniformity.kind == Uniformity::Kind::Likely) made.holds = unset(builder_.getInt1Ty());
      if (uniformity.kind == Uniformity::Kind::Certain) continue;
      for (llvm::Type* leaf : leaf_types(phi.getType()))
        made.leaves.push_back(unset(widening_.vector_of(leaf)));
    }
  }

  void set_phis(const llvm::BasicBlock& from, const BlockTree::Node& to, llvm::Value* mask) {
    for (const llvm::PHINode& phi : to.block->phis()) {
      llvm::Value* incoming = phi.getIncomingValueForBlock(&from);
      const PhiVariables& into = phis_.at(&phi);
      if (into.first != nullptr) builder_.CreateStore(widening_.first(incoming), into.first);
      if (into.holds != nullptr) builder_.CreateStore(widening_.holds(incoming), into.holds);
      if (into.leaves.empty()) continue;
      for (const auto [leaf, slot] : llvm::zip_equal(widening_.leaves(incoming), into.leaves))
        builder_.CreateStore(to.is_join ? blend(builder_, mask, leaf, read(slot)) : leaf, slot);
    }
  }

  /// `mask` may be empty if the edge is one of several that lanes take.
  void take_edge(unsigned from, const llvm::BasicBlock* to, llvm::Value* mask, bool may_be_empty) {
    const unsigned index = tree_.index_of(to);
    const BlockTree::Node& node = tree_.nodes()[index];
    const Target target = targets_[index];
    set_phis(*tree_.nodes()[from].block, node, mask);
    if (index > from && tree_.follows_parent(index)) {
      llvm::BasicBlock* after = may_be_empty ? skip_if_empty(mask) : nullptr;
      if (tree_.is_header(index)) {
        emit_loop(index, mask);
      } else {
        emit_subtree(index, mask);
      }
      if (after != nullptr) jump(after, after);
    } else if (target.waiting != nullptr) {
      builder_.CreateStore(builder_.CreateOr(read(target.waiting), mask), target.waiting);
    } else {
      jump(target.code);
    }
  }

  /// Returns the block that is skipped to.
  llvm::BasicBlock* skip_if_empty(llvm::Value* mask) {
    llvm::BasicBlock* taken = new_block(builder_);
    llvm::BasicBlock* after = new_block(builder_);
    builder_.CreateCondBr(builder_.CreateIsNull(mask), after, taken);
    builder_.SetInsertPoint(taken);
    return after;
  }

  void emit_loop(unsigned header, llvm::Value* mask) {
    const Target target = targets_[header];
    if (target.waiting != nullptr) builder_.CreateStore(mask, target.waiting);
    jump(target.code, target.code);
    if (target.waiting == nullptr) {
      emit_subtree(header, mask);
      return;
    }
    llvm::Value* going_round = read(target.waiting);
    builder_.CreateStore(no_lanes(), target.waiting);
    emit_subtree(header, going_round);
    llvm::BasicBlock* after = skip_if_empty(read(target.waiting));
    jump(target.code, after);
  }

  void emit_uniform_branch(unsigned index, const llvm::BranchInst& branch, llvm::Value* mask) {
    const std::array ways{new_block(builder_), new_block(builder_)};
    llvm::BasicBlock* after = new_block(builder_);
    builder_.CreateCondBr(widening_.first(branch.getCondition()), ways[0], ways[1])
        ->copyMetadata(branch, llvm::LLVMContext::MD_prof);
    const std::size_t verified = widening_.verified.size();
    widening_.verified.append(widening_.tested_by.lookup(branch.getCondition()));
    for (const auto [way, block] : llvm::enumerate(ways)) {
      builder_.SetInsertPoint(block);
      take_edge(index, branch.getSuccessor(way), mask, false);
      widening_.verified.truncate(verified);
      jump(after, after);
    }
  }

  void emit_terminator(unsigned index, llvm::Value* mask) {
    const llvm::BasicBlock& block = *tree_.nodes()[index].block;
    const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
    if (branch == nullptr) {
      widening_.copy(*block.getTerminator(), [&](llvm::Value* input) { return widening_.first(input); });
      builder_.SetInsertPoint(new_block(builder_));
    } else if (const llvm::BasicBlock* next = block.getUniqueSuccessor()) {
      take_edge(index, next, mask, false);
    } else if (!analysis_.diverges_at(block)) {
      emit_uniform_branch(index, *branch, mask);
    } else {
      llvm::Value* taken =
          builder_.CreateAnd(mask_from(builder_, widening_.vector(branch->getCondition())), mask);
      take_edge(index, branch->getSuccessor(0), taken, true);
      take_edge(index, branch->getSuccessor(1), builder_.CreateXor(taken, mask), true);
    }
  }

  /// For a child that its parent's branch has not written out. `mask` is the parent's.
  void emit_join(unsigned index, llvm::Value* mask) {
    const Target target = targets_[index];
    llvm::BasicBlock* after = nullptr;
    if (target.waiting == nullptr) {
      after = new_block(builder_);
      jump(after, target.code);
    } else {
      const bool is_partial = tree_.nodes()[index].is_partial;
      if (is_partial) mask = read(target.waiting);
      if (is_partial || !tree_.is_inevitable(index)) after = skip_if_empty(read(target.waiting));
      jump(target.code, target.code);
    }
    emit_subtree(index, mask);
    if (after != nullptr) jump(after, after);
  }

  void emit_subtree(unsigned index, llvm::Value* mask) {
    const BlockTree::Node& node = tree_.nodes()[index];
    widening_.mask = mask;
    for (llvm::Instruction& instruction : llvm::drop_end(*node.block)) {
      if (const auto phi = phis_.find(&instruction); phi != phis_.end()) {
        Wide wide{read(phi->second.first), read(phi->second.holds)};
        for (llvm::AllocaInst* leaf : phi->second.leaves) wide.leaves.push_back(read(leaf));
        widening_.define(instruction, std::move(wide));
      } else {
        widen_instruction(widening_, instruction);
      }
    }
    for (unsigned child = index + 1; child < node.end; child = tree_.nodes()[child].end) prepare(child);
    emit_terminator(index, mask);
    for (unsigned child = index + 1; child < node.end; child = tree_.nodes()[child].end) {
      if (!tree_.follows_parent(child)) emit_join(child, mask);
    }
  }

  Widening widening_;
  Builder& builder_;
  const Analysis& analysis_;
  const BlockTree& tree_;
  llvm::Function& wide_;
  std::vector<Target> targets_;
  llvm::DenseMap<const llvm::Instruction*, PhiVariables> phis_;
  std::vector<llvm::AllocaInst*> variables_;
};

}  // namespace

void widen_function(const Analysis& analysis, llvm::Function& scalar, llvm::Function& wide) {
  FunctionWidener(analysis, scalar, wide).run();
}

}  // namespace kernscope::core::emulator::simd
