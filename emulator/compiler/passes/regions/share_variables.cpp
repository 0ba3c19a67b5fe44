// Each inlined call of a helper that takes a struct brings variables of its own, and promoting a variable to
// SSA takes time in proportion to the whole function. Those that are never alive together can be one.

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/passes/regions/regions.hpp"

namespace kernscope::core::emulator {
namespace {

/// Fewer are quick to promote anyway, and are better optimised apart.
constexpr std::size_t kManyVariables = 128;

/// From the fill that starts it to its last use, in reverse post-order.
struct Life {
  llvm::AllocaInst* variable;
  std::size_t start;
  std::size_t end;
};

class Lives {
 public:
  explicit Lives(llvm::Function& function) : dominators_(function), loops_(dominators_) {
    llvm::ReversePostOrderTraversal order(&function);
    if (llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(order, loops_)) return;
    for (const llvm::BasicBlock* block : order) {
      for (const llvm::Instruction& instruction : *block) times_.try_emplace(&instruction, times_.size());
    }
  }

  /// Nothing unless every use follows one fill of the whole, in the same trip of the same loop.
  [[nodiscard]] std::optional<Life> of(llvm::AllocaInst& variable) const {
    llvm::SmallVector<const llvm::Instruction*> uses;
    if (times_.empty() || !add_uses(variable, uses) || uses.empty()) return std::nullopt;
    const auto [first, last] =
        std::ranges::minmax(uses, {}, [&](const llvm::Instruction* use) { return times_.lookup(use); });
    const auto* fill = llvm::dyn_cast<llvm::MemSetInst>(first);
    const std::uint64_t size = variable.getDataLayout().getTypeAllocSize(variable.getAllocatedType());
    const bool is_contained =
        fill != nullptr && fill->getRawDest() == &variable &&
        fill->getLengthInBytes() == llvm::APInt(64, size) &&
        llvm::all_of(uses, [&](const llvm::Instruction* use) {
          return (use == fill || dominators_.dominates(fill, use)) &&
                 loops_.getLoopFor(use->getParent()) == loops_.getLoopFor(fill->getParent());
        });
    return is_contained ? std::optional(Life{&variable, times_.lookup(first), times_.lookup(last)})
                        : std::nullopt;
  }

 private:
  static bool add_uses(const llvm::Value& address, llvm::SmallVectorImpl<const llvm::Instruction*>& uses) {
    return llvm::all_of(address.users(), [&](const llvm::User* user) {
      if (llvm::isa<llvm::GetElementPtrInst>(user)) return add_uses(*user, uses);
      uses.push_back(llvm::cast<llvm::Instruction>(user));
      return llvm::isa<llvm::MemIntrinsic>(user) || llvm::getLoadStorePointerOperand(user) == &address;
    });
  }

  llvm::DominatorTree dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseMap<const llvm::Instruction*, std::size_t> times_;
};

}  // namespace

void share_variables(Kernel& kernel) {
  const auto variables = find_all<llvm::AllocaInst>(*kernel.function);
  if (variables.size() < kManyVariables) return;
  const Lives known(*kernel.function);
  std::vector<Life> lives;
  for (llvm::AllocaInst* variable : variables) {
    if (const std::optional<Life> life = known.of(*variable)) lives.push_back(*life);
  }
  std::ranges::sort(lives, {}, &Life::start);
  std::map<const llvm::Type*, std::multimap<std::size_t, llvm::AllocaInst*>> by_end;
  for (auto [variable, start, end] : lives) {
    auto& taken = by_end[variable->getAllocatedType()];
    if (!taken.empty() && taken.begin()->first < start) {
      llvm::AllocaInst* free = taken.extract(taken.begin()).mapped();
      free->moveBefore(kernel.function->getEntryBlock().begin());
      replace_and_erase(*std::exchange(variable, free), free);
    }
    taken.emplace(end, variable);
  }
}

}  // namespace kernscope::core::emulator
