#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/common/analyses.hpp"

namespace kernscope::core::emulator {
namespace {

Reduction reduction_of(llvm::AtomicRMWInst::BinOp operation) {
  switch (operation) {
    case llvm::AtomicRMWInst::Min: return Reduction::SignedMin;
    case llvm::AtomicRMWInst::Max: return Reduction::SignedMax;
    case llvm::AtomicRMWInst::UMin: return Reduction::UnsignedMin;
    case llvm::AtomicRMWInst::UMax: return Reduction::UnsignedMax;
    case llvm::AtomicRMWInst::And: return Reduction::And;
    case llvm::AtomicRMWInst::Or: return Reduction::Or;
    case llvm::AtomicRMWInst::Xor: return Reduction::Xor;
    default: return Reduction::Add;
  }
}

std::optional<Counter> counter_for(const Access& access) {
  if (!access.target.reach.only_object() || access.has_own_operation() || !commutes(*access.instruction))
    return std::nullopt;
  const auto& update = llvm::cast<llvm::AtomicRMWInst>(*access.instruction);
  const unsigned bits = update.getType()->getIntegerBitWidth();
  if (bits != 32 && bits != 64) return std::nullopt;
  return Counter{reduction_of(update.getOperation()), bits == 64};
}

}  // namespace

void find_counters(Kernel& kernel, const std::vector<Access>& accesses) {
  if (kernel.specialisation.stepping != Stepping::Off ||
      !calls_to(Primitive::GroupOp, GroupOp::Copy, *kernel.function).empty())
    return;
  std::map<std::uint32_t, std::optional<Counter>> counters;
  for (const Access& access : accesses) {
    if (access.target.reach.anything) return;
    const std::optional<Counter> own = counter_for(access);
    for (const std::uint32_t index : access.target.reach.objects) {
      std::optional<Counter>& common = counters.try_emplace(index, own).first->second;
      if (common != own) common.reset();
    }
  }
  for (const auto& [index, counter] : counters) {
    ObjectInfo& object = kernel.tables.objects[index];
    if (!counter || index == 0 || object.space != Space::Global) continue;
    object.counter = counter;
    llvm::Value* hosts = kernel.state(offsetof(GroupState, counters));
    kernel.object_hosts[index] =
        load_invariant(kernel.setup(), kernel.setup().getPtrTy(), hosts, index * sizeof(std::byte*));
  }
}

}  // namespace kernscope::core::emulator
