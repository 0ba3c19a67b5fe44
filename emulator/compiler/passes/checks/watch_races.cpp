#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/checks/prefilter_cells.hpp"
#include "emulator/compiler/passes/checks/tally.hpp"
#include "emulator/compiler/passes/common/analyses.hpp"

namespace kernscope::core::emulator {
namespace {

/// Whether the operand may be, at run time, a value that satisfies `test`.
template <class Enum, class Test>
bool may_be(const llvm::Value* operand, const Test& test) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(operand);
  return constant == nullptr || test(static_cast<Enum>(constant->getZExtValue()));
}

class RaceWatcher {
 public:
  RaceWatcher(Kernel& kernel, const std::vector<Access>& accesses, const Usage& wild)
      : kernel_(kernel), accesses_(accesses), wild_(wild) {}

  RaceChecks run() {
    const bool thread_copies =
        llvm::any_of(accesses_, [](const Access& access) { return is_asynchronous(*access.instruction); });
    const bool copies =
        thread_copies || !calls_to(Primitive::GroupOp, GroupOp::Copy, *kernel_.function).empty();
    // A copy stays in flight across barriers, so with one there are no safe epochs.
    const bool has_epochs = !copies && barriers_divide_all_alike(kernel_);
    std::vector<bool> racy =
        has_epochs ? may_race_in_local_memory(kernel_, accesses_) : std::vector(accesses_.size(), false);
    for (const auto [index, access] : llvm::enumerate(accesses_)) {
      if (usage_of(access, Space::Global).may_race() ||
          (!has_epochs && usage_of(access, Space::Local).may_race()))
        racy[index] = true;
    }
    // A launch that ignores some races is still undone, to list them.
    if (!copies && !llvm::is_contained(racy, true) && kernel_.specialisation.ignored_races.empty())
      return checks_;
    checks_.mode = kernel_.specialisation.races;
    for (const ObjectInfo& object : kernel_.tables.objects) {
      if (object.space == Space::Local) checks_.local.add(object.usage);
    }
    find_synchronisation();
    find_grid_barriers(racy, copies);
    if (checks_.mode == RaceMode::Exact) {
      checks_.synchronises |= thread_copies;
      record(racy);
    } else {
      prefilter(racy);
    }
    record_synchronisation();
    return checks_;
  }

 private:
  /// What the whole kernel does to the memory of one space that the access may reach.
  [[nodiscard]] Usage usage_of(const Access& access, Space space) const {
    Usage usage;
    const auto add = [&](const ObjectInfo& object) {
      if ((object.space == Space::Constant ? Space::Global : object.space) == space) usage.add(object.usage);
    };
    for (const std::uint32_t object : access.target.reach.objects) {
      if (object != 0) add(kernel_.tables.objects[object]);
    }
    if (!access.target.reach.anything) return usage;
    llvm::for_each(kernel_.tables.objects, add);
    usage.add(wild_);
    return usage;
  }

  void prefilter(const std::vector<bool>& racy) {
    for (std::size_t index = accesses_.size(); index-- > 0;) {
      const Access& access = accesses_[index];
      // The pre-filter also keeps what a write replaces, so it sees even those that cannot race.
      const bool must_back_up = writes(access.kind) && usage_of(access, Space::Global).written;
      const ObjectInfo& object = kernel_.tables.objects[access.target.reach.only_object().value_or(0)];
      if (object.tracking != Tracking::Cells) {
        emit_tally(kernel_, access, object);
      } else if (is_asynchronous(*access.instruction)) {
        record_asynchronous(access);
      } else if ((racy[index] && !access.traits.is_ignored) || must_back_up) {
        emit_prefilter(kernel_, access, checks_, racy[index] && !access.traits.is_ignored);
      }
    }
  }

  void record_asynchronous(const Access& access) {
    if (reads(access.kind) && common_space(kernel_, access.target.reach) == Space::Global &&
        !usage_of(access, Space::Global).written)
      return;
    Builder builder(access.instruction->getNextNode());
    kernel_.call_at_site(builder, calls::record_async_access, access.site, access.target.descriptor,
                         access.target.offset, access.size);
  }

  void note_scope(const llvm::Value* scope) {
    const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(scope);
    const Extent extent =
        constant != nullptr ? extent_of(static_cast<Scope>(constant->getZExtValue())) : Extent::SubGroup;
    if (extent != Extent::WorkItem) checks_.narrowest_scope = std::min(checks_.narrowest_scope, extent);
  }

  void note_access(const Access& access) {
    // Without an Ordering it is one of Clang's own builtins, and counts as the strongest.
    if (is_atomic(access.kind))
      checks_.releases |=
          access.ordering == nullptr || may_be<Order>(access.ordering->getArgOperand(0), releases);
    if (access.ordering != nullptr) note_scope(access.ordering->getArgOperand(2));
    const std::optional<Space> space = common_space(kernel_, access.target.reach);
    const bool polls_groups = access.traits.polls && space != Space::Local;
    checks_.has_local_atomics |= space != Space::Global;
    checks_.has_scoped_atomics |= access.traits.extent != Extent::Device;
    checks_.synchronises |= access.traits.may_be_flag || access.traits.extent < Extent::Group;
    checks_.polls |= polls_groups;
    checks_.waits_for_reads |= polls_groups && !writes(access.kind) && !kernel_.specialisation.is_strict;
    checks_.takes_locks |= access.traits.polls && access.kind == AccessKind::AtomicUpdate;
  }

  void find_synchronisation() {
    for (const llvm::CallInst* fence : calls_to(Primitive::Fence, *kernel_.function)) {
      checks_.releases |= may_be<Order>(fence->getArgOperand(1), releases);
      checks_.synchronises |= may_be<std::uint32_t>(fence->getArgOperand(0),
                                                    [](auto flags) { return (flags & kFenceImage) != 0; });
      note_scope(fence->getArgOperand(2));
    }
    for (const llvm::CallInst* barrier : calls_to(Primitive::Barrier, *kernel_.function))
      checks_.releases |= may_be<Scope>(barrier->getArgOperand(1), reaches_device);
    for (const Access& access : accesses_) {
      if (access.may_synchronise()) note_access(access);
    }
    checks_.releases |= checks_.waits_for_reads;
    checks_.releases &= llvm::any_of(accesses_, std::mem_fn(&Access::may_synchronise));
    for (const llvm::CallInst* call : calls_to(Primitive::WarpOp, *kernel_.function)) {
      const auto op = enum_operand<WarpOp>(*call, 0);
      checks_.has_warp_epochs |= op == WarpOp::Sync;
      checks_.synchronises |= is_barrier(op);
    }
    checks_.synchronises |= checks_.releases || checks_.has_warp_epochs;
  }

  void find_grid_barriers(const std::vector<bool>& racy, bool has_copies) {
    llvm::SmallPtrSet<const llvm::Instruction*, 4> polls;
    // A grid barrier orders neither these nor the read-only cache.
    if (has_copies || has_images(kernel_.tables)) return;
    for (const auto [index, access] : llvm::enumerate(accesses_)) {
      if (racy[index] && access.traits.is_cached) return;
      if (access.traits.polls && common_space(kernel_, access.target.reach) != Space::Local)
        polls.insert(access.instruction);
    }
    if (!checks_.releases || polls.empty()) return;
    for (const llvm::CallInst* barrier : calls_to(Primitive::Barrier, *kernel_.function)) {
      for_each_in_epoch(barrier->getNextNode(), kFenceGlobal, [&](const llvm::Instruction& instruction) {
        if (polls.contains(&instruction))
          checks_.barriers_before_polls.insert(kernel_.tables.sites[kernel_.add_site(*barrier)].where);
      });
    }
  }

  void record_atomic(const Access& access) {
    Builder builder(access.instruction);
    if (checks_.mode == RaceMode::Prefilter)
      call_runtime(builder, calls::begin_atomic, kernel_.group_state(), access.target.descriptor,
                   access.target.offset);
    builder.SetInsertPoint(access.instruction->getNextNode());
    llvm::Value* order = operand(builder, is_atomic(access.kind) ? Order::Sequential : Order::Relaxed);
    llvm::Value* scope = operand(builder, Scope::Device);
    if (access.ordering != nullptr) {
      order = access.ordering->getArgOperand(0);
      scope = access.ordering->getArgOperand(2);
    }
    llvm::Value* wrote = builder.getInt1(writes(access.kind));
    if (llvm::isa<llvm::AtomicCmpXchgInst>(access.instruction)) {
      wrote = builder.CreateExtractValue(access.instruction, 1);
      if (access.ordering != nullptr)
        order = builder.CreateSelect(wrote, order, access.ordering->getArgOperand(1));
    }
    kernel_.call_at_site(builder, calls::record_atomic, access.site, access.target.descriptor,
                         access.target.offset, access.size, builder.CreateZExt(wrote, builder.getInt32Ty()),
                         order, scope);
  }

  void record_synchronisation() {
    for (const Access& access : accesses_) {
      if (access.may_synchronise() && (checks_.releases || checks_.mode == RaceMode::Exact))
        record_atomic(access);
    }
    if (!checks_.synchronises) return;
    for (llvm::CallInst* fence : calls_to(Primitive::Fence, *kernel_.function)) {
      Builder builder(fence);
      kernel_.call_at_site(builder, calls::record_fence, kernel_.add_site(*fence), fence->getArgOperand(0),
                           fence->getArgOperand(1), fence->getArgOperand(2));
    }
  }

  [[nodiscard]] bool may_share_local_memory(const Access& access) const {
    return usage_of(access, Space::Local).may_race();
  }

  void record(const std::vector<bool>& racy) {
    // A race that library_races.hpp excuses is none only until a read, which may itself be in order.
    const bool watches_local = llvm::any_of(llvm::zip(accesses_, racy), [&](const auto& pair) {
      const auto& [access, may_race] = pair;
      return may_race && writes(access.kind) && may_share_local_memory(access);
    });
    for (const auto [index, access] : llvm::enumerate(accesses_)) {
      if (auto* host = llvm::dyn_cast<llvm::Instruction>(access.host);
          host != nullptr && usage_of(access, Space::Global).written) {
        Builder before(host);
        call_runtime(before, calls::rewind_bytes, kernel_.group_state(), access.target.descriptor,
                     access.target.offset, access.size);
      }
      // Each call goes straight after the instruction, so a copy's source, which comes later here, is seen
      // first.
      Builder builder(access.instruction->getNextNode());
      if (is_asynchronous(*access.instruction)) {
        record_asynchronous(access);
      } else if ((racy[index] || (watches_local && may_share_local_memory(access))) &&
                 !access.may_synchronise()) {
        for (const Access::Piece& piece : access.pieces()) {
          llvm::Value* offset = builder.CreateAdd(access.target.offset, builder.getInt64(piece.start));
          kernel_.call_at_site(builder, calls::record_access, access.site, access.target.descriptor, offset,
                               piece.size);
        }
      }
    }
  }

  Kernel& kernel_;
  const std::vector<Access>& accesses_;
  const Usage& wild_;
  RaceChecks checks_;
};

}  // namespace

RaceChecks watch_races(Kernel& kernel, const std::vector<Access>& accesses, const Usage& wild) {
  return RaceWatcher(kernel, accesses, wild).run();
}

}  // namespace kernscope::core::emulator
