#include <llvm/ADT/SetVector.h>
#include <llvm/IR/CFG.h>

#include "emulator/compiler/passes/common/analyses.hpp"
#include "emulator/compiler/passes/common/footprints.hpp"

namespace kernscope::core::emulator {
namespace {

using AccessList = std::vector<const Access*>;

bool ends_epoch(const llvm::Instruction& instruction, std::uint32_t fence) {
  if (primitive_of(instruction) != Primitive::Barrier) return false;
  const auto* flags = llvm::dyn_cast<llvm::ConstantInt>(instruction.getOperand(0));
  return flags != nullptr && (flags->getZExtValue() & fence) != 0;
}

bool is_whole_warp_barrier(const llvm::Instruction& instruction) {
  if (primitive_of(instruction) != Primitive::WarpOp) return false;
  const auto& call = llvm::cast<llvm::CallInst>(instruction);
  const auto has = [&](unsigned index, std::uint64_t bits) {
    return llvm::isa<llvm::ConstantInt>(call.getOperand(index)) &&
           (constant_operand(call, index) & bits) == bits;
  };
  return enum_operand<WarpOp>(call, 0) == WarpOp::Sync && has(kWarpMask, kWholeWarp) &&
         (!is_for_sub_group(call) || has(kFirstWarpWord, kFenceLocal));
}

/// Visits what can follow from `starts` on, but not what follows an instruction for which `visit` is false.
void walk_from(llvm::SmallVector<const llvm::Instruction*> starts,
               llvm::function_ref<bool(const llvm::Instruction&)> visit) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> entered;
  while (!starts.empty()) {
    for (const llvm::Instruction* at = starts.pop_back_val(); at != nullptr && visit(*at);
         at = at->getNextNode()) {
      if (!at->isTerminator()) continue;
      for (const llvm::BasicBlock* next : llvm::successors(at)) {
        if (entered.insert(next).second) starts.push_back(&next->front());
      }
    }
  }
}

class LocalEpochs {
 public:
  LocalEpochs(const Kernel& kernel, const std::vector<Access>& accesses) : kernel_(kernel) {
    for (const auto [index, object] : llvm::enumerate(kernel.tables.objects)) {
      if (object.space != Space::Local) continue;
      for (const Access& access : accesses) {
        const Reach& reach = access.target.reach;
        if (reach.anything || llvm::is_contained(reach.objects, index))
          uses_[access.instruction].emplace_back(index, &access);
      }
    }
    // A mask that is known only at run time might meet a whole one.
    const auto syncs = calls_to(Primitive::WarpOp, WarpOp::Sync, *kernel.function);
    counts_warp_barriers_ = !syncs.empty() && llvm::all_of(syncs, [](const llvm::CallInst* sync) {
      return llvm::isa<llvm::ConstantInt>(sync->getOperand(kWarpMask));
    });
  }

  /// The accesses that may race in the epoch that begins there.
  AccessList suspects_from(const llvm::Instruction* start) {
    ByObject epoch;
    for_each_in_epoch(start, kFenceLocal, [&](const llvm::Instruction& each) { note(each, epoch); });
    std::vector<ByObject> warp_epochs;
    if (counts_warp_barriers_) warp_epochs = divide_at_warp_barriers(start);
    AccessList suspects;
    for (const auto& [object, accesses] : epoch) {
      if (is_safe(accesses, 1)) continue;
      const auto is_safe_in_warps = [&](ByObject& part) { return is_safe(part[object], 1); };
      if (warp_epochs.size() < 2 || !is_safe(accesses, kWarpSize) ||
          !llvm::all_of(warp_epochs, is_safe_in_warps))
        llvm::append_range(suspects, accesses);
    }
    return suspects;
  }

 private:
  using ByObject = std::map<std::uint32_t, AccessList>;

  void note(const llvm::Instruction& instruction, ByObject& into) const {
    for (const auto& [object, access] : uses_.lookup(&instruction)) into[object].push_back(access);
  }

  bool is_safe(const AccessList& accesses, std::uint32_t team) {
    Usage usage;
    for (const Access* access : accesses) usage.add(access->usage());
    if (!usage.may_race()) return true;
    if (!footprints_) footprints_.emplace(kernel_);
    return footprints_->are_apart(accesses, team);
  }

  /// A lane's Nth barrier of the whole warp meets each other lane's Nth, on whatever line. So this gives what
  /// can follow none of them, then one, and so on until that repeats. It gives nothing if that takes long.
  [[nodiscard]] std::vector<ByObject> divide_at_warp_barriers(const llvm::Instruction* start) const {
    constexpr std::size_t kMostWarpEpochs = 32;
    using Starts = llvm::SmallSetVector<const llvm::Instruction*, 4>;
    std::vector<ByObject> parts;
    std::vector<Starts> seen;
    Starts next;
    for (next.insert(start); !next.empty() && !llvm::is_contained(seen, next);) {
      if (parts.size() == kMostWarpEpochs) return {};
      ByObject& part = parts.emplace_back();
      walk_from(llvm::to_vector(seen.emplace_back(std::exchange(next, {}))),
                [&](const llvm::Instruction& each) {
                  note(each, part);
                  if (!is_whole_warp_barrier(each)) return !ends_epoch(each, kFenceLocal);
                  next.insert(each.getNextNode());
                  return false;
                });
    }
    return parts;
  }

  const Kernel& kernel_;
  llvm::DenseMap<const llvm::Instruction*, llvm::SmallVector<std::pair<std::uint32_t, const Access*>, 2>>
      uses_;
  bool counts_warp_barriers_;
  std::optional<Footprints> footprints_;
};

}  // namespace

void for_each_in_epoch(const llvm::Instruction* start, std::uint32_t fence,
                       llvm::function_ref<void(const llvm::Instruction&)> visit) {
  walk_from({start}, [&](const llvm::Instruction& instruction) {
    if (ends_epoch(instruction, fence)) return false;
    visit(instruction);
    return true;
  });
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
  llvm::SmallVector<const llvm::Instruction*> starts{&kernel.function->getEntryBlock().front()};
  for (const llvm::Instruction* end : calls_to(Primitive::Barrier, *kernel.function)) {
    if (ends_epoch(*end, kFenceLocal)) starts.push_back(end->getNextNode());
  }
  LocalEpochs epochs(kernel, accesses);
  std::vector<bool> may_race(accesses.size());
  for (const llvm::Instruction* start : starts) {
    for (const Access* access : epochs.suspects_from(start)) may_race[access - accesses.data()] = true;
  }
  return may_race;
}

}  // namespace kernscope::core::emulator
