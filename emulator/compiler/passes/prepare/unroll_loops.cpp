// A class that holds both a reference and an array, as CUB's do, stays in memory while a loop indexes the
// array. Every access through the reference then needs a look-up, and could race with anything. Such loops
// are short, and once they are unrolled the object can be split.
//
// LLVM's unroller would also delete faulty accesses whose values are unused. Here the trips are only copied
// to the front of the loop, which then goes if constants show that it is never entered.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/ConstantFolding.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "emulator/compiler/ir/evolution.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"
#include "emulator/compiler/passes/prepare/private_places.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kMostTrips = 17;
constexpr std::uint64_t kMostUnrolled = 4'000;
/// On a loop that may have stayed behind its copies.
constexpr llvm::StringLiteral kUnrolled = "kernscope.unrolled";

using Variables = llvm::SmallPtrSet<const llvm::AllocaInst*, 8>;

/// Those from which an address is loaded.
Variables holders_of_addresses(llvm::Function& function) {
  Variables holders;
  llvm::SmallSetVector<const llvm::Value*, 32> parts;
  for (const llvm::CallInst* address : calls_to(Primitive::Address, function))
    parts.insert(address->getArgOperand(0));
  for (std::size_t next = 0; next < parts.size();) {
    const auto* part = llvm::dyn_cast<llvm::Instruction>(parts[next++]);
    if (part == nullptr || !part->getType()->isIntegerTy(64)) continue;
    if (llvm::isa<llvm::LoadInst>(part)) {
      holders.insert(private_place_of(part->getOperand(0)).variable);
    } else if (llvm::isa<llvm::PHINode, llvm::AddOperator, llvm::SelectInst>(part) ||
               primitive_of(*part) == Primitive::Read) {
      parts.insert_range(part->operand_values());
    }
  }
  holders.erase(nullptr);
  return holders;
}

bool is_worth_unrolling(const llvm::Loop& loop, unsigned trips, const Variables& holders) {
  std::uint64_t size = 0;
  bool indexes_holder = false;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    for (const llvm::Instruction& instruction : *block) {
      // Copies of these would be different barriers and collectives.
      if (primitive_of(instruction) == Primitive::Barrier || primitive_of(instruction) == Primitive::WarpOp)
        return false;
      ++size;
      if (!llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) continue;
      const PrivatePlace place = private_place_of(llvm::getLoadStorePointerOperand(&instruction));
      indexes_holder |= holders.contains(place.variable) && !place.offset;
    }
  }
  return indexes_holder && size * trips <= kMostUnrolled;
}

/// Puts one trip before a loop that has a single latch, and is in LCSSA form.
void peel(const llvm::Loop& loop, llvm::BasicBlock*& entering) {
  llvm::BasicBlock* header = loop.getHeader();
  llvm::BasicBlock* latch = loop.getLoopLatch();
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  for (llvm::BasicBlock* block : loop.blocks())
    copies[block] = blocks.emplace_back(llvm::CloneBasicBlock(block, copies, "", header->getParent()));
  for (llvm::PHINode& phi : header->phis()) {
    auto* copy = llvm::cast<llvm::Instruction>(copies[&phi]);
    copies[&phi] = phi.getIncomingValueForBlock(entering);
    copy->eraseFromParent();
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  const auto copy_of = [&](llvm::Value* value) { return copies.count(value) != 0 ? &*copies[value] : value; };
  const auto block_for = [&](llvm::BasicBlock* block) {
    return llvm::cast<llvm::BasicBlock>(copy_of(block));
  };
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::BasicBlock* next : llvm::successors(block)) {
      if (loop.contains(next)) continue;
      for (llvm::PHINode& phi : next->phis())
        phi.addIncoming(copy_of(phi.getIncomingValueForBlock(block)), block_for(block));
    }
  }
  for (llvm::PHINode& phi : header->phis())
    phi.setIncomingValueForBlock(entering, copy_of(phi.getIncomingValueForBlock(latch)));
  header->replacePhiUsesWith(entering, block_for(latch));
  entering->getTerminator()->replaceSuccessorWith(header, block_for(header));
  entering = block_for(latch);
  entering->getTerminator()->replaceSuccessorWith(block_for(header), header);
}

/// Only arithmetic that cannot fail, so that no finding goes with it. Returns whether a branch was decided.
bool fold_constants(llvm::Function& function) {
  bool has_decided = false;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    if (block->getSinglePredecessor() != nullptr) llvm::FoldSingleEntryPHINodes(block);
    for (llvm::Instruction& step : llvm::make_early_inc_range(*block)) {
      if (!llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::ICmpInst, llvm::SelectInst>(step) ||
          step.isIntDivRem() || !step.getType()->isIntegerTy())
        continue;
      llvm::Constant* value = llvm::ConstantFoldInstruction(&step, function.getDataLayout());
      if (llvm::isa_and_nonnull<llvm::ConstantInt>(value)) replace_and_erase(step, value);
    }
    has_decided |= llvm::ConstantFoldTerminator(block);
  }
  llvm::EliminateUnreachableBlocks(function);
  return has_decided;
}

}  // namespace

bool unroll_loops_over_addresses(Kernel& kernel) {
  llvm::Function& function = *kernel.function;
  const Variables holders = holders_of_addresses(function);
  if (holders.empty() || function.getInstructionCount() > kMaxInstructions / 8) return false;
  bool has_unrolled = false;
  {
    Evolution known(function);
    llvm::SmallVector<std::pair<llvm::Loop*, unsigned>> chosen;
    for (llvm::Loop* loop : known.loops.getLoopsInPreorder()) {
      if (!loop->isInnermost() || loop->getLoopLatch() == nullptr || loop->getLoopPredecessor() == nullptr ||
          llvm::findOptionMDForLoop(loop, kUnrolled) != nullptr)
        continue;
      const unsigned trips = known.scalars.getSmallConstantTripCount(loop);
      if (trips == 0 || trips > kMostTrips || !is_worth_unrolling(*loop, trips, holders)) continue;
      llvm::formLCSSA(*loop, known.dominators, &known.loops, &known.scalars);
      chosen.emplace_back(loop, trips);
    }
    for (const auto& [loop, trips] : chosen) {
      llvm::addStringMetadataToLoop(loop, kUnrolled.str().c_str());
      llvm::BasicBlock* entering = llvm::SplitEdge(loop->getLoopPredecessor(), loop->getHeader());
      for (unsigned trip = 0; trip < trips; ++trip) peel(*loop, entering);
    }
    has_unrolled = !chosen.empty();
  }
  if (!has_unrolled) return false;
  while (fold_constants(function)) {
  }
  for (llvm::BasicBlock& block : llvm::make_early_inc_range(llvm::drop_begin(function, 2)))
    llvm::MergeBlockIntoPredecessor(&block);
  return true;
}

}  // namespace kernscope::core::emulator
