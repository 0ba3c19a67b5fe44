#include "emulator/compiler/ir/ssa_builder.hpp"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/ValueHandle.h>
#include <llvm/Transforms/Utils/SSAUpdater.h>

#include "emulator/compiler/ir/liveness.hpp"

namespace kernscope::core::emulator {
namespace {

void erase_trivial(llvm::ArrayRef<llvm::PHINode*> phis) {
  std::vector<llvm::WeakVH> open(phis.begin(), phis.end());
  while (!open.empty()) {
    auto* phi = llvm::dyn_cast_or_null<llvm::PHINode>(static_cast<llvm::Value*>(open.back()));
    open.pop_back();
    llvm::Value* only = phi != nullptr ? phi->hasConstantValue() : nullptr;
    if (only == nullptr) continue;
    open.insert(open.end(), phi->user_begin(), phi->user_end());
    replace_and_erase(*phi, only);
  }
}

using Writes = llvm::ArrayRef<std::pair<llvm::BasicBlock*, llvm::Value*>>;

/// A variable may be born long before it is next written, and LLVM would go all the way back there.
class Births {
 public:
  explicit Births(llvm::Function& function) : dominators_(function), ranks_(rank_blocks(function)) {}

  /// The nearest block above `block` that only the first of the writes can reach; null if there is none.
  llvm::BasicBlock* last_untouched(llvm::BasicBlock* block, Writes writes) const {
    int next = INT_MAX;
    for (const auto& write : writes.drop_front()) next = std::min(next, ranks_.lookup(write.first));
    const llvm::DomTreeNode* above = dominators_.getNode(block)->getIDom();
    while (above != nullptr && ranks_.lookup(above->getBlock()) >= next) above = above->getIDom();
    return above != nullptr && dominators_.dominates(writes.front().first, above->getBlock())
               ? above->getBlock()
               : nullptr;
  }

 private:
  llvm::DominatorTree dominators_;
  BlockRanks ranks_;
};

}  // namespace

std::size_t SsaBuilder::add_variable(llvm::Type* type) {
  variables_.push_back({type});
  return variables_.size() - 1;
}

void SsaBuilder::write(std::size_t variable, llvm::BasicBlock* block, llvm::Value* value) {
  auto& values = variables_[variable].last_values;
  if (!values.empty() && values.back().first == block) values.pop_back();
  values.emplace_back(block, value);
}

llvm::Value* SsaBuilder::read(std::size_t variable, Builder& builder) {
  auto& [type, values, stand_ins] = variables_[variable];
  llvm::BasicBlock* block = builder.GetInsertBlock();
  if (!values.empty() && values.back().first == block) return values.back().second;
  if (stand_ins.empty() || stand_ins.back()->getParent() != block)
    stand_ins.push_back(builder.Insert(new llvm::FreezeInst(llvm::Constant::getNullValue(type))));
  return stand_ins.back();
}

void SsaBuilder::finish() {
  // One stand-in may turn out to be another, so none is replaced before all are known.
  std::vector<std::pair<llvm::Instruction*, llvm::WeakTrackingVH>> replacements;
  llvm::SmallVector<llvm::PHINode*> phis;
  llvm::SSAUpdater updater(&phis);
  std::optional<Births> births;
  for (const auto& [type, values, stand_ins] : variables_) {
    if (stand_ins.empty()) continue;
    updater.Initialize(type, "");
    updater.AddAvailableValue(&stand_ins.front()->getFunction()->getEntryBlock(),
                              llvm::Constant::getNullValue(type));
    for (const auto& [block, value] : values) updater.AddAvailableValue(block, value);
    if (!births) births.emplace(*stand_ins.front()->getFunction());
    if (llvm::BasicBlock* block =
            values.empty() ? nullptr : births->last_untouched(stand_ins.front()->getParent(), values))
      updater.AddAvailableValue(block, values.front().second);
    for (llvm::Instruction* stand_in : stand_ins) {
      llvm::BasicBlock* block = stand_in->getParent();
      // Only this way does LLVM remember the answer for the next block.
      replacements.emplace_back(stand_in, updater.HasValueForBlock(block)
                                              ? updater.GetValueInMiddleOfBlock(block)
                                              : updater.GetValueAtEndOfBlock(block));
    }
  }
  for (const auto& [stand_in, value] : replacements) replace_and_erase(*stand_in, value);
  erase_trivial(phis);
}

void promote(llvm::Function& function, llvm::ArrayRef<llvm::AllocaInst*> scalars) {
  if (scalars.empty()) return;
  SsaBuilder ssa;
  llvm::DenseMap<const llvm::Value*, std::size_t> numbers;
  for (const llvm::AllocaInst* scalar : scalars)
    numbers[scalar] = ssa.add_variable(scalar->getAllocatedType());
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    for (llvm::Instruction& access : llvm::make_early_inc_range(*block)) {
      const llvm::Value* address = llvm::getLoadStorePointerOperand(&access);
      const auto number = address != nullptr ? numbers.find(address) : numbers.end();
      if (number == numbers.end()) continue;
      if (llvm::isa<llvm::StoreInst>(access)) {
        ssa.write(number->second, block, access.getOperand(0));
        access.eraseFromParent();
      } else {
        Builder builder(&access);
        replace_and_erase(access, ssa.read(number->second, builder));
      }
    }
  }
  ssa.finish();
  for (llvm::AllocaInst* scalar : scalars) erase_variable(*scalar);
}

void erase_variable(llvm::Instruction& address) {
  while (!address.use_empty()) {
    llvm::Instruction& user = *address.user_back();
    // Only code that is never reached can still have a load.
    if (llvm::isa<llvm::LoadInst>(user))
      user.replaceAllUsesWith(llvm::Constant::getNullValue(user.getType()));
    erase_variable(user);
  }
  address.eraseFromParent();
}

}  // namespace kernscope::core::emulator
