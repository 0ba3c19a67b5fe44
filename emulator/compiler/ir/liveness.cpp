#include "emulator/compiler/ir/liveness.hpp"

#include <llvm/ADT/SCCIterator.h>
#include <llvm/IR/CFG.h>
#include <llvm/IR/DataLayout.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

namespace kernscope::core::emulator {
namespace {

/// Walks back from blocks that need something at their start to the blocks that provide it.
BlockSet spread_back(llvm::SmallVector<const llvm::BasicBlock*> needing, const BlockSet& providing) {
  BlockSet live;
  while (!needing.empty()) {
    const llvm::BasicBlock* block = needing.pop_back_val();
    if (!live.insert(block).second) continue;
    for (const llvm::BasicBlock* before : llvm::predecessors(block)) {
      if (!providing.contains(before)) needing.push_back(before);
    }
  }
  return live;
}

bool replaces_all_of(const llvm::User& user, const llvm::AllocaInst& variable) {
  const llvm::DataLayout& layout = variable.getDataLayout();
  const std::uint64_t size = layout.getTypeStoreSize(variable.getAllocatedType());
  if (const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(&user)) {
    const auto* length = llvm::dyn_cast<llvm::ConstantInt>(fill->getLength());
    return length != nullptr && length->getZExtValue() == size;
  }
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&user)) {
    return layout.getTypeStoreSize(store->getValueOperand()->getType()) == size;
  }
  return llvm::isa<llvm::LifetimeIntrinsic>(user);
}

}  // namespace

bool can_be_ssa(const llvm::AllocaInst& variable) {
  // LLVM would also promote a variable that is accessed as another type, and so perhaps out of bounds.
  const auto has_other_type = [&](const llvm::User* user) {
    return llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) &&
           llvm::getLoadStoreType(user) != variable.getAllocatedType();
  };
  return !variable.getAllocatedType()->isAggregateType() && !variable.isArrayAllocation() &&
         llvm::isAllocaPromotable(&variable) && llvm::none_of(variable.users(), has_other_type);
}

llvm::SmallVector<const llvm::BasicBlock*> blocks_that_use(const llvm::Instruction& value) {
  llvm::SmallVector<const llvm::BasicBlock*> needing;
  for (const llvm::Use& use : value.uses()) {
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(use.getUser());
    const llvm::BasicBlock* block = phi != nullptr
                                        ? phi->getIncomingBlock(use)
                                        : llvm::cast<llvm::Instruction>(use.getUser())->getParent();
    if (block != value.getParent()) needing.push_back(block);
  }
  return needing;
}

BlockSet blocks_that_need(const llvm::Instruction& value) {
  return spread_back(blocks_that_use(value), {value.getParent()});
}

bool may_outlive(llvm::ArrayRef<const llvm::Instruction*> uses,
                 llvm::ArrayRef<const llvm::Instruction*> starts,
                 llvm::ArrayRef<const llvm::Instruction*> ends) {
  if (ends.empty()) return false;
  llvm::SmallDenseMap<const llvm::BasicBlock*, llvm::SmallVector<const llvm::Instruction*, 2>> markers;
  for (const llvm::Instruction* marker : llvm::concat<const llvm::Instruction* const>(starts, ends))
    markers[marker->getParent()].push_back(marker);
  BlockSet seen;
  for (llvm::SmallVector<const llvm::Instruction*> places(uses); !places.empty();) {
    const llvm::Instruction* place = places.pop_back_val();
    const llvm::Instruction* last = nullptr;
    for (const llvm::Instruction* marker : markers.lookup(place->getParent())) {
      if (marker->comesBefore(place) && (last == nullptr || last->comesBefore(marker))) last = marker;
    }
    if (llvm::is_contained(ends, last)) return true;
    if (last != nullptr || !seen.insert(place->getParent()).second) continue;
    for (const llvm::BasicBlock* before : llvm::predecessors(place->getParent()))
      places.push_back(before->getTerminator());
  }
  return false;
}

BlockSet blocks_that_need_contents(const llvm::AllocaInst& variable) {
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::Instruction*> first_replacement;
  llvm::SmallVector<const llvm::Instruction*> uses;
  for (const llvm::User* user : variable.users()) {
    const auto* instruction = llvm::cast<llvm::Instruction>(user);
    if (!replaces_all_of(*user, variable)) {
      uses.push_back(instruction);
      continue;
    }
    const llvm::Instruction*& first = first_replacement[instruction->getParent()];
    if (first == nullptr || instruction->comesBefore(first)) first = instruction;
  }
  llvm::SmallVector<const llvm::BasicBlock*> needing;
  llvm::SmallPtrSet<const llvm::Instruction*, 8> seen;
  while (!uses.empty()) {
    const llvm::Instruction* use = uses.pop_back_val();
    if (!seen.insert(use).second) continue;
    const llvm::Instruction* replacement = first_replacement.lookup(use->getParent());
    if (replacement == nullptr || use->comesBefore(replacement)) needing.push_back(use->getParent());
    if (!use->getType()->isPointerTy() || llvm::isa<llvm::LoadInst>(use)) continue;
    for (const llvm::User* user : use->users()) uses.push_back(llvm::cast<llvm::Instruction>(user));
  }
  const auto providing = llvm::make_first_range(first_replacement);
  return spread_back(std::move(needing), BlockSet(providing.begin(), providing.end()));
}

BlockRanks rank_blocks(const llvm::Function& function) {
  BlockRanks ranks;
  // The last cycle comes first.
  int rank = 0;
  for (auto cycle = llvm::scc_begin(&function); !cycle.isAtEnd(); ++cycle, --rank) {
    for (const llvm::BasicBlock* block : *cycle) ranks[block] = rank;
  }
  return ranks;
}

}  // namespace kernscope::core::emulator
