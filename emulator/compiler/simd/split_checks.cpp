#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/ProfDataUtils.h>

#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/outline.hpp"
#include "emulator/compiler/simd/steps.hpp"

namespace kernscope::core::emulator::simd {
namespace {

constexpr std::uint64_t kUsualOdds = 16;
constexpr std::size_t kMaxCopiedBlocks = 32;

struct Check {
  unsigned usual;
  llvm::BasicBlock* join;
};

llvm::DenseMap<const llvm::BasicBlock*, Check> find_checks(llvm::Function& function,
                                                           const Analysis& analysis) {
  const llvm::PostDominatorTree post_dominators(function);
  const BlockTree& tree = analysis.tree();
  llvm::DenseMap<const llvm::BasicBlock*, Check> checks;
  for (llvm::BasicBlock& block : function) {
    const auto usual = usual_successor(*block.getTerminator());
    if (!usual || !analysis.diverges_at(block)) continue;
    llvm::BasicBlock* join = post_dominators.getNode(&block)->getIDom()->getBlock();
    const auto is_straight_ahead = [&](const llvm::BasicBlock* other) {
      return tree.index_of(other) > tree.index_of(&block) &&
             tree.loops().getLoopFor(other) == tree.loops().getLoopFor(&block);
    };
    if (join == nullptr || !is_straight_ahead(join)) continue;
    const Stretch stretch(&block, join);
    if (stretch.between.size() <= kMaxCopiedBlocks && llvm::all_of(stretch.between, is_straight_ahead))
      checks[&block] = {*usual, join};
  }
  return checks;
}

void split(llvm::BasicBlock& block, const Check& check, ColdCopies& copies) {
  auto* in_turns = llvm::BasicBlock::Create(block.getContext(), "", block.getParent());
  Builder builder(in_turns);
  const llvm::SmallVector<llvm::Value*> outputs(llvm::make_pointer_range(check.join->phis()));
  llvm::CallInst* call = copies.call(builder, Stretch(&block, check.join), outputs);
  for (const auto [index, phi] : llvm::enumerate(check.join->phis()))
    phi.addIncoming(builder.CreateExtractValue(call, index), in_turns);
  builder.CreateBr(check.join);

  auto* branch = llvm::cast<llvm::BranchInst>(block.getTerminator());
  builder.SetInsertPoint(branch);
  llvm::Value* passes = check.usual == 0 ? branch->getCondition() : builder.CreateNot(branch->getCondition());
  branch->getSuccessor(1 - check.usual)->removePredecessor(&block, true);
  builder.CreateCondBr(call_mark(builder, Mark::AllLanes, {passes}, builder.getInt1Ty()),
                       branch->getSuccessor(check.usual), in_turns,
                       llvm::MDBuilder(block.getContext()).createLikelyBranchWeights());
  branch->eraseFromParent();
}

}  // namespace

std::optional<unsigned> usual_successor(const llvm::Instruction& branch) {
  std::uint64_t first = 0;
  std::uint64_t second = 0;
  if (!llvm::isa<llvm::BranchInst>(branch) || !llvm::extractBranchWeights(branch, first, second))
    return std::nullopt;
  if (first > kUsualOdds * second) return 0;
  return second > kUsualOdds * first ? std::optional(1U) : std::nullopt;
}

void split_checks(llvm::Function& function, const Analysis& analysis) {
  const auto checks = find_checks(function, analysis);
  ColdCopies copies;
  // Outer checks go first, so that their copies hold the inner ones unsplit.
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> reached{&function.getEntryBlock()};
  for (const BlockTree::Node& node : analysis.tree().nodes()) {
    if (!reached.contains(node.block)) continue;
    if (const auto check = checks.find(node.block); check != checks.end())
      split(*node.block, check->second, copies);
    reached.insert_range(llvm::successors(node.block));
  }
}

}  // namespace kernscope::core::emulator::simd
