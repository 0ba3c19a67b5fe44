// The host's atomics wait for memory one after another, where its loads would wait together. So where one
// follows another, as in a hash table's key and then its value, the second's memory is asked for before the
// first.

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>

#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kMostCopied = 8;

bool can_make_at(const llvm::Value* value, const llvm::Instruction& place,
                 const llvm::DominatorTree& dominators, unsigned steps) {
  if (dominators.dominates(value, &place)) return true;
  const auto* step = llvm::cast<llvm::Instruction>(value);
  return steps != 0 && llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::GetElementPtrInst>(step) &&
         !step->isIntDivRem() && llvm::all_of(step->operand_values(), [&](const llvm::Value* part) {
           return can_make_at(part, place, dominators, steps - 1);
         });
}

llvm::Value* make_at(llvm::Value* value, llvm::Instruction& place, const llvm::DominatorTree& dominators) {
  if (dominators.dominates(value, &place)) return value;
  llvm::Instruction* copy = llvm::cast<llvm::Instruction>(value)->clone();
  for (llvm::Use& part : copy->operands()) part.set(make_at(part, place, dominators));
  copy->insertBefore(place.getIterator());
  return copy;
}

}  // namespace

void prefetch_atomics(Kernel& kernel, const std::vector<Access>& accesses) {
  std::optional<llvm::DominatorTree> dominators;
  const Access* before = nullptr;
  for (const Access& access : accesses) {
    if (access.kind != AccessKind::AtomicUpdate || common_space(kernel, access.target.reach) != Space::Global)
      continue;
    const Access* earlier = std::exchange(before, &access);
    if (earlier == nullptr || earlier->join == nullptr) continue;
    if (!dominators) dominators.emplace(*kernel.function);
    llvm::Instruction& place = *earlier->instruction;
    if (!dominators->dominates(earlier->join, access.instruction->getParent()) ||
        !can_make_at(access.host, place, *dominators, kMostCopied))
      continue;
    llvm::Value* address = make_at(access.host, place, *dominators);
    Builder builder(&place);
    llvm::Value* yes = builder.getInt32(1);
    builder.CreateIntrinsic(llvm::Intrinsic::prefetch, {address->getType()},
                            {address, yes, builder.getInt32(3), yes});
  }
}

}  // namespace kernscope::core::emulator
