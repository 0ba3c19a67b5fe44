#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/checks/prefilter_cells.hpp"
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
    if (!copies && !llvm::is_contained(racy, true)) return checks_;
    // The pre-filter could not undo what a launch does to the heap.
    checks_.mode = kernel_.tables.uses_heap ? RaceMode::Exact : kernel_.specialisation.races;
    checks_.synchronises = thread_copies;
    if (checks_.mode == RaceMode::Exact) {
      record(racy);
    } else {
      prefilter(racy);
    }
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
    Usage local;
    for (const ObjectInfo& object : kernel_.tables.objects) {
      if (object.space == Space::Local) local.add(object.usage);
    }
    checks_.local_granule_shift = local.granule_shift;
    for (std::size_t index = accesses_.size(); index-- > 0;) {
      const Access& access = accesses_[index];
      // The pre-filter also keeps what a write replaces, so it sees even those that cannot race.
      const bool must_back_up = writes(access.kind) && usage_of(access, Space::Global).written;
      if (is_asynchronous(*access.instruction)) {
        record_asynchronous(access);
      } else if (racy[index] || must_back_up) {
        emit_prefilter(kernel_, access, checks_.local_granule_shift);
      }
    }
  }

  void record_asynchronous(const Access& access) {
    Builder builder(access.instruction->getNextNode());
    kernel_.call_at_site(builder, calls::record_async_access, access.site, access.target.descriptor,
                         access.target.offset, access.size);
  }

  void note_synchronisation(const llvm::Value* order, const llvm::Value* scope) {
    checks_.synchronises |= may_be<Order>(order, releases);
    checks_.narrow_scopes |= may_be<Scope>(scope, [](Scope value) { return !reaches_device(value); });
  }

  void record_atomic(Builder& builder, const Access& access) {
    // Without an Ordering it is one of Clang's own builtins, and counts as the strongest.
    llvm::Value* order =
        access.ordering != nullptr ? access.ordering->getArgOperand(0) : operand(builder, Order::Sequential);
    llvm::Value* scope =
        access.ordering != nullptr ? access.ordering->getArgOperand(2) : operand(builder, Scope::Device);
    note_synchronisation(order, scope);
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

  void record(const std::vector<bool>& racy) {
    for (const auto [index, access] : llvm::enumerate(accesses_)) {
      // Each call goes straight after the instruction, so a copy's source, which comes later here, is seen
      // first.
      Builder builder(access.instruction->getNextNode());
      if (is_atomic(access.kind)) {
        record_atomic(builder, access);
      } else if (is_asynchronous(*access.instruction)) {
        record_asynchronous(access);
      } else if (racy[index]) {
        for (const Access::Piece& piece : access.pieces()) {
          llvm::Value* offset = builder.CreateAdd(access.target.offset, builder.getInt64(piece.start));
          kernel_.call_at_site(builder, calls::record_access, access.site, access.target.descriptor, offset,
                               piece.size);
        }
      }
    }
    for (llvm::CallInst* fence : calls_to(Primitive::Fence, *kernel_.function)) {
      Builder builder(fence);
      note_synchronisation(fence->getArgOperand(1), fence->getArgOperand(2));
      call_runtime(builder, calls::record_fence, kernel_.group_state(), kernel_.item(),
                   fence->getArgOperand(0), fence->getArgOperand(1), fence->getArgOperand(2));
    }
    for (const llvm::CallInst* call : calls_to(Primitive::WarpOp, *kernel_.function)) {
      const auto op = enum_operand<WarpOp>(*call, 0);
      checks_.synchronises |= op == WarpOp::Sync || is_barrier(op);
    }
    for (const llvm::CallInst* barrier : calls_to(Primitive::Barrier, *kernel_.function)) {
      checks_.synchronises |= may_be<Scope>(barrier->getArgOperand(1), reaches_device);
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
