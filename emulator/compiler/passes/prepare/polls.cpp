#include "emulator/compiler/passes/prepare/polls.hpp"

#include <llvm/ADT/SetVector.h>

#include "emulator/compiler/ir/primitives.hpp"
#include "emulator/compiler/passes/common/value_flow.hpp"

namespace kernscope::core::emulator {
namespace {

bool sees_other_items(const llvm::Instruction& access) {
  return (access.isAtomic() || access.isVolatile() || has_hint(access, AccessHint::BypassesCache)) &&
         !access.use_empty();
}

/// Whether some way round the loop leaves one of its header's values as it is.
bool may_stay(const llvm::PHINode& phi) {
  return flows_to(phi, [&](const llvm::Use&, const llvm::Instruction& user) {
    if (&user == &phi) return Flow::Found;
    return only_moves(user) || llvm::isa<llvm::SelectInst>(user) ? Flow::GoesOn : Flow::Ends;
  });
}

bool may_repeat(const llvm::Value* address, const llvm::Loop& loop) {
  llvm::SmallSetVector<const llvm::Value*, 16> slice;
  slice.insert(address);
  for (std::size_t next = 0; next < slice.size(); ++next) {
    const auto* source = llvm::dyn_cast<llvm::Instruction>(slice[next]);
    if (source == nullptr || !loop.contains(source)) continue;
    if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(source);
        phi != nullptr && phi->getParent() == loop.getHeader()) {
      if (!may_stay(*phi)) return false;
    } else if (sees_other_items(*source)) {
      return false;
    } else {
      slice.insert_range(source->operand_values());
    }
  }
  return true;
}

bool steers(const llvm::Instruction& access, const llvm::Loop& loop) {
  return flows_to(access, [&](const llvm::Use&, const llvm::Instruction& user) {
    if (!loop.contains(&user)) return Flow::Ends;
    return user.isTerminator() ? Flow::Found : Flow::GoesOn;
  });
}

/// A word that the loop reads and then stores to, each time round, is data.
bool is_updated(const llvm::Instruction& access, const llvm::Loop& loop) {
  return !access.isAtomic() && flows_to(access, [&](const llvm::Use& use, const llvm::Instruction& user) {
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&user);
    if (store == nullptr) return loop.contains(&user) ? Flow::GoesOn : Flow::Ends;
    return use.getOperandNo() == 0 && is_same_value(store->getPointerOperand(), access.getOperand(0))
               ? Flow::Found
               : Flow::Ends;
  });
}

}  // namespace

llvm::SmallVector<llvm::Instruction*> polls_in(const llvm::Loop& loop) {
  llvm::SmallVector<llvm::Instruction*> polls;
  for (llvm::BasicBlock* block : loop.blocks()) {
    for (llvm::Instruction& access : *block) {
      if (sees_other_items(access) && may_repeat(access.getOperand(0), loop) && steers(access, loop) &&
          !is_updated(access, loop))
        polls.push_back(&access);
    }
  }
  return polls;
}

void mark_polls(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> polls) {
  if (polls.empty()) return;
  for (llvm::Instruction* poll : polls) add_hint(*poll, AccessHint::Polls);
  for (llvm::LoadInst* load : find_all<llvm::LoadInst>(function)) {
    const auto is_same_flag = [&](const llvm::Instruction* poll) {
      return llvm::isa<llvm::LoadInst>(poll) && is_same_value(poll->getOperand(0), load->getPointerOperand());
    };
    if (!sees_other_items(*load) || llvm::none_of(polls, is_same_flag)) continue;
    add_hint(*load, AccessHint::Polls);
    load->setVolatile(true);  // Or LLVM could read it once for all.
  }
}

}  // namespace kernscope::core::emulator
