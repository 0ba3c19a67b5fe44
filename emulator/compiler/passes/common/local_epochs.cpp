#include <llvm/IR/CFG.h>

#include "emulator/compiler/passes/common/analyses.hpp"

namespace kernscope::core::emulator {
namespace {

using AccessIndices = llvm::DenseMap<const llvm::Instruction*, llvm::SmallVector<std::size_t, 2>>;

bool ends_epoch(const llvm::Instruction& instruction, std::uint32_t fence) {
  if (primitive_of(instruction) != Primitive::Barrier) return false;
  const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
  return flags != nullptr && (flags->getZExtValue() & fence) != 0;
}

}  // namespace

void for_each_in_epoch(const llvm::Instruction* start, std::uint32_t fence,
                       llvm::function_ref<void(const llvm::Instruction&)> visit) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> entered;
  for (llvm::SmallVector<const llvm::Instruction*> starts{start}; !starts.empty();) {
    for (const llvm::Instruction* at = starts.pop_back_val(); at != nullptr && !ends_epoch(*at, fence);
         at = at->getNextNode()) {
      visit(*at);
      if (!at->isTerminator()) continue;
      for (const llvm::BasicBlock* next : llvm::successors(at)) {
        if (entered.insert(next).second) starts.push_back(&next->front());
      }
    }
  }
}

bool barriers_divide_all_alike(const Kernel& kernel) {
  const auto is_unaligned = [](const llvm::CallInst* barrier) {
    return barrier->arg_size() > 2 && constant_operand(*barrier, 2) == 0;
  };
  const auto is_named = [](const llvm::CallInst* call) { return is_barrier(enum_operand<WarpOp>(*call, 0)); };
  return llvm::none_of(calls_to(Primitive::Barrier, *kernel.function), is_unaligned) &&
         llvm::none_of(calls_to(Primitive::WarpOp, *kernel.function), is_named);
}

std::vector<bool> may_race_in_local_memory(const Kernel& kernel, const std::vector<Access>& accesses) {
  std::vector<std::uint32_t> all_local;
  for (const auto [index, object] : llvm::enumerate(kernel.tables.objects)) {
    if (object.space == Space::Local) all_local.push_back(index);
  }
  const auto local_objects = [&](const Access& access) {
    const Reach& reach = access.target.reach;
    return llvm::make_filter_range(all_local, [&](std::uint32_t object) {
      return reach.anything || llvm::is_contained(reach.objects, object);
    });
  };
  AccessIndices indices;
  for (const auto [index, access] : llvm::enumerate(accesses)) {
    if (!local_objects(access).empty()) indices[access.instruction].push_back(index);
  }
  llvm::SmallVector<const llvm::Instruction*> starts{&kernel.function->getEntryBlock().front()};
  for (const llvm::Instruction* end : calls_to(Primitive::Barrier, *kernel.function)) {
    if (ends_epoch(*end, kFenceLocal)) starts.push_back(end->getNextNode());
  }

  std::vector<bool> may_race(accesses.size());
  for (const llvm::Instruction* start : starts) {
    std::vector<std::size_t> epoch;
    for_each_in_epoch(start, kFenceLocal, [&](const llvm::Instruction& instruction) {
      if (const auto here = indices.find(&instruction); here != indices.end())
        llvm::append_range(epoch, here->second);
    });
    llvm::DenseMap<std::uint32_t, Usage> usage;
    for (const std::size_t index : epoch) {
      for (const std::uint32_t object : local_objects(accesses[index]))
        usage[object].add(accesses[index].usage());
    }
    for (const std::size_t index : epoch) {
      if (llvm::any_of(local_objects(accesses[index]),
                       [&](std::uint32_t object) { return usage[object].may_race(); }))
        may_race[index] = true;
    }
  }
  return may_race;
}

}  // namespace kernscope::core::emulator
