// Costs are in simple instructions, for one vector of work-items. They need only tell the clear losses, such
// as a loop of gathers, from the rest.

#include <llvm/IR/IntrinsicInst.h>

#include <cmath>

#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/steps.hpp"
#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

constexpr double kTrips = 8;
constexpr double kCall = 8;
constexpr double kScalarAccess = 2;
// For each lane: taking its operands out of vectors, and putting its result in.
constexpr double kGather = 5.5;
constexpr double kTurn = 5;
constexpr double kMasking = 4;
constexpr double kShuffling = 12;

double leaf_count(const llvm::Instruction& instruction) {
  llvm::Type* type =
      llvm::isa<llvm::StoreInst>(instruction) ? llvm::getLoadStoreType(&instruction) : instruction.getType();
  return static_cast<double>(leaf_types(type).size());
}

bool is_free(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::PHINode, llvm::ExtractValueInst, llvm::InsertValueInst, llvm::BitCastInst,
                   llvm::FreezeInst>(instruction) ||
         mark_of(instruction) || (instruction.isTerminator() && instruction.getNumSuccessors() < 2);
}

double scalar_cost(const llvm::Instruction& instruction) {
  if (is_free(instruction)) return 0;
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) return kScalarAccess;
  if (llvm::isa<llvm::CallInst>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)) return kCall;
  // Most of these become part of an address or a branch.
  if (llvm::isa<llvm::GetElementPtrInst, llvm::SExtInst, llvm::ZExtInst, llvm::ShlOperator, llvm::ICmpInst>(
          instruction))
    return 0.4;
  return std::max(std::ceil(leaf_count(instruction) / 4), 1.0);
}

double wide_cost(const llvm::Instruction& instruction, const Analysis& analysis) {
  const double lanes = analysis.width();
  const double scalar = scalar_cost(instruction);
  const Uniformity uniformity = analysis.uniformity_of(&instruction);
  if (instruction.isTerminator()) return analysis.diverges_at(*instruction.getParent()) ? kMasking : scalar;
  if (llvm::isa<llvm::PHINode>(instruction))
    return analysis.tree().node_of(instruction.getParent()).is_join ? kMasking : 0;
  if (is_free(instruction) || is_joint(instruction) || uniformity.kind == Uniformity::Kind::Certain)
    return scalar;
  if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) {
    const Uniformity address = analysis.uniformity_of(llvm::getLoadStorePointerOperand(&instruction));
    const bool is_one_move =
        is_consecutive(instruction, analysis) || (address.has_stride() && address.stride == 0);
    if (!is_one_move && is_spaced(instruction, analysis)) return kShuffling * leaf_count(instruction);
    return is_one_move ? scalar * leaf_count(instruction) : (kGather + leaf_count(instruction) / 2) * lanes;
  }
  if (adds_to_one_counter(instruction, analysis)) return scalar + kShuffling;
  if (!has_vector_form(instruction, analysis)) return (scalar + kTurn) * lanes;
  if (uniformity.kind == Uniformity::Kind::Likely) return 2;
  if (instruction.isIntDivRem() && !llvm::isa<llvm::Constant>(instruction.getOperand(1)))
    return kGather * lanes;
  const bool is_long =
      instruction.getType()->isPointerTy() || instruction.getType()->getScalarSizeInBits() > 32;
  return leaf_count(instruction) * (is_long ? 2 : 1);
}

/// Whether the usual run does not go from the block's parent to it.
bool is_skipped(const llvm::BasicBlock& block, const Analysis& analysis) {
  const llvm::BasicBlock* parent = block.getUniquePredecessor();
  if (parent == nullptr || parent->getUniqueSuccessor() != nullptr) return false;
  const llvm::Instruction& branch = *parent->getTerminator();
  if (mark_of(*branch.getOperand(0)) == Mark::HasStride) {
    const auto& question = llvm::cast<llvm::CallInst>(*branch.getOperand(0));
    return has_stride_asked_for(question, analysis) != (branch.getSuccessor(0) == &block);
  }
  const auto usual = usual_successor(branch);
  return usual && branch.getSuccessor(*usual) != &block;
}

}  // namespace

double relative_cost(const Analysis& analysis) {
  const BlockTree& tree = analysis.tree();
  double scalar = 1;
  double wide = 0;
  for (unsigned index = 0; index < tree.nodes().size();) {
    const BlockTree::Node& node = tree.nodes()[index];
    if (is_skipped(*node.block, analysis)) {
      index = node.end;
      continue;
    }
    const double weight = std::pow(kTrips, tree.loops().getLoopDepth(node.block));
    for (const llvm::Instruction& instruction : *node.block) {
      scalar += weight * analysis.width() * scalar_cost(instruction);
      wide += weight * wide_cost(instruction, analysis);
    }
    ++index;
  }
  return wide / scalar;
}

}  // namespace kernscope::core::emulator::simd
