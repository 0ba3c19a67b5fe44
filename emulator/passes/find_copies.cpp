// PTX has no copy instruction: a struct with padding, or with members that nobody set, moves through
// registers like any other value. Such a store must not count as a use of never-written bits.

#include <llvm/ADT/SetVector.h>
#include <llvm/IR/InstIterator.h>

#include "emulator/passes/passes.hpp"

namespace kernscope::emulator {
namespace {

using Parts = llvm::SmallVector<const llvm::Value*, 4>;

/// The values whose bits the instruction only moves or chooses among; none if it computes.
Parts parts_of(const llvm::Value& value) {
  const auto* instruction = llvm::dyn_cast<llvm::Instruction>(&value);
  if (instruction == nullptr) return {};
  switch (instruction->getOpcode()) {
    case llvm::Instruction::PHI: return Parts(instruction->operand_values());
    case llvm::Instruction::Select: return {instruction->getOperand(1), instruction->getOperand(2)};
    case llvm::Instruction::Or:
    case llvm::Instruction::InsertElement:
    case llvm::Instruction::InsertValue: return {instruction->getOperand(0), instruction->getOperand(1)};
    case llvm::Instruction::And:
    case llvm::Instruction::Shl:
    case llvm::Instruction::LShr:
      if (!llvm::isa<llvm::Constant>(instruction->getOperand(1))) return {};
      [[fallthrough]];
    case llvm::Instruction::BitCast:
    case llvm::Instruction::Trunc:
    case llvm::Instruction::ZExt:
    case llvm::Instruction::ExtractElement:
    case llvm::Instruction::ExtractValue: return {instruction->getOperand(0)};
    default: return primitive_of(value) == Primitive::Read ? Parts{instruction->getOperand(0)} : Parts{};
  }
}

struct Sources {
  bool loaded = false;
  bool unwritten = false;
  bool computed = false;
};

Sources sources_of(const llvm::Value* value) {
  constexpr std::size_t kMostVisited = 512;
  Sources sources;
  llvm::SetVector<const llvm::Value*> seen;
  seen.insert(value);
  for (std::size_t next = 0; next < std::min(seen.size(), kMostVisited);) {
    const llvm::Value* part = seen[next++];
    const Parts parts = parts_of(*part);
    seen.insert_range(parts);
    if (!parts.empty() || llvm::isa<llvm::Constant>(part) || primitive_of(*part) == Primitive::Mirror)
      continue;
    if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(part)) {
      sources.loaded |= !load->hasMetadata(llvm::LLVMContext::MD_invariant_load);
    } else {
      (primitive_of(*part) == Primitive::Undefined ? sources.unwritten : sources.computed) = true;
    }
  }
  return sources;
}

/// One lane is enough: the others may be members that were computed.
bool moves_unchanged_value(const llvm::Value* value, bool unwritten_counts) {
  if (const auto* lane = llvm::dyn_cast<llvm::InsertElementInst>(value)) {
    return moves_unchanged_value(lane->getOperand(0), unwritten_counts) ||
           moves_unchanged_value(lane->getOperand(1), unwritten_counts);
  }
  const Sources sources = sources_of(value);
  return (sources.loaded && !sources.computed) || (sources.unwritten && unwritten_counts);
}

/// Unoptimised code copies with several stores at one place in the source, or with a loop over bytes.
bool is_part_of_larger_copy(const llvm::StoreInst& store, unsigned stores_at_place) {
  const llvm::BasicBlock* block = store.getParent();
  // A predicated branch has a block of its own.
  const auto loops_back = [&](const llvm::BasicBlock* next) {
    return next == block || (next->size() == 1 && next->getSingleSuccessor() == block);
  };
  return stores_at_place > 1 || store.getValueOperand()->getType()->isVectorTy() ||
         llvm::any_of(llvm::successors(block), loops_back);
}

}  // namespace

void find_copies(Kernel& kernel) {
  const Provenance provenance = kernel.program.provenance;
  llvm::SmallVector<llvm::StoreInst*> stores;
  llvm::DenseMap<std::pair<const llvm::BasicBlock*, const llvm::DILocation*>, unsigned> at_place;
  for (llvm::Instruction& instruction : llvm::instructions(*kernel.function)) {
    auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    if (store == nullptr) continue;
    stores.push_back(store);
    ++at_place[{store->getParent(), store->getDebugLoc().get()}];
  }
  for (llvm::StoreInst* store : stores) {
    const bool is_debug = provenance == Provenance::DebugPtx;
    if (is_debug &&
        !is_part_of_larger_copy(*store, at_place[{store->getParent(), store->getDebugLoc().get()}]))
      continue;
    if (moves_unchanged_value(store->getValueOperand(), provenance != Provenance::WrittenPtx))
      mark_copy(*store);
  }
}

}  // namespace kernscope::emulator
