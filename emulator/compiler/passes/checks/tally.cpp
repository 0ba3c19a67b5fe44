// If no granule of a buffer gets more than one access in a launch, not counting those that repeat it in the
// same work-item, nothing races there. A byte for each granule shows that, where a cell takes eight and an
// owner. Two threads, or two lanes, may both find a byte clear, so the marks are also counted as they are
// made, and the sums must agree at the end. Where the tally fails, the kernel is compiled again with cells.

#include "emulator/compiler/passes/checks/tally.hpp"

#include <llvm/IR/IntrinsicInst.h>

#include <bit>

#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMostGranules = 64;

/// What the accesses to one buffer have in common.
struct Habits {
  bool are_simple = true;  ///< Each names the buffer, and lies in at most two large chunks.
  bool suit_tally = true;
  unsigned first_reads = 0;
  unsigned repeated_writes = 0;
};

void note(Habits& habits, const Access& access, const ObjectInfo& object) {
  const auto* size = llvm::dyn_cast<llvm::ConstantInt>(access.size);
  habits.are_simple &= access.target.reach.only_object() && !object.is_image &&
                       object.space == Space::Global && !is_asynchronous(*access.instruction) &&
                       size != nullptr && size->getZExtValue() - 1 < 1U << kLargeChunkShift;
  const RaceTraits& traits = access.traits;
  habits.suit_tally &= habits.are_simple &&
                       size->getZExtValue() >> object.usage.finest_shift <= kMostGranules &&
                       !access.may_synchronise() && !traits.is_volatile && !traits.is_cached;
  habits.first_reads += static_cast<unsigned>(!access.repeats && !writes(access.kind));
  habits.repeated_writes += static_cast<unsigned>(access.repeats && writes(access.kind));
}

class TallyEmitter {
 public:
  TallyEmitter(Kernel& kernel, const Access& access, llvm::Instruction* before)
      : kernel_(kernel), access_(access), before_(before), builder_(before) {}

  void save_chunks() {
    llvm::Value* offset = access_.target.offset;
    const std::uint64_t size = llvm::cast<llvm::ConstantInt>(access_.size)->getZExtValue();
    llvm::Value* launch = kernel_.state(offsetof(GroupState, launch_stamp), builder_.getInt64Ty());
    const auto is_unsaved = [&](std::uint64_t byte) {
      llvm::Value* chunk =
          builder_.CreateLShr(builder_.CreateAdd(offset, builder_.getInt64(byte)), kLargeChunkShift);
      llvm::Value* owner = builder_.CreateGEP(builder_.getInt64Ty(), table(offsetof(Object, owners)), chunk);
      return builder_.CreateICmpULE(in(Memory::RaceCells, builder_.CreateLoad(builder_.getInt64Ty(), owner)),
                                    launch);
    };
    llvm::Value* needs_it = is_unsaved(0);
    if (size > access_.alignment.value() || access_.misaligned != nullptr)
      needs_it = builder_.CreateOr(needs_it, is_unsaved(size - 1));
    rarely(needs_it, [&] {
      call_runtime(builder_, calls::save_chunks, kernel_.group_state(), access_.target.descriptor, offset,
                   access_.size);
    });
  }

  void mark(unsigned shift) {
    llvm::Value* marks = builder_.CreatePtrAdd(table(offsetof(Object, tally)),
                                               builder_.CreateLShr(access_.target.offset, shift));
    llvm::Value* is_again = access_.misaligned != nullptr ? access_.misaligned : builder_.getFalse();
    std::uint64_t count = 0;
    for (const Access::Piece& piece : access_.pieces()) {
      const std::uint64_t end =
          (piece.start + llvm::cast<llvm::ConstantInt>(piece.size)->getZExtValue()) >> shift;
      for (std::uint64_t at = piece.start >> shift, step = 0; at < end; at += step, count += step) {
        step = std::bit_floor(std::min(end - at, sizeof(std::uint64_t)));
        is_again = builder_.CreateOr(mark_granules(builder_.CreatePtrAdd(marks, builder_.getInt64(at)), step),
                                     is_again);
      }
    }
    add_to_count(count);
    rarely(is_again, [&] { call_runtime(builder_, calls::tally_again, kernel_.group_state()); });
  }

 private:
  llvm::Value* table(std::size_t field) {
    return load_invariant(kernel_.setup(), builder_.getPtrTy(), access_.target.descriptor, field);
  }

  void rarely(llvm::Value* condition, llvm::function_ref<void()> emit) {
    begin_rare_case(builder_, condition);
    emit();
    builder_.SetInsertPoint(before_);
  }

  /// Returns whether any had a mark.
  llvm::Value* mark_granules(llvm::Value* marks, unsigned count) {
    llvm::Value* ones = builder_.getInt(llvm::APInt::getSplat(8 * count, llvm::APInt(8, 1)));
    llvm::Value* old = in(Memory::RaceCells, builder_.CreateAlignedLoad(ones->getType(), marks, kUnaligned));
    in(Memory::RaceCells, builder_.CreateAlignedStore(ones, marks, kUnaligned));
    return builder_.CreateIsNotNull(old);
  }

  /// Lanes run this once between them.
  void add_to_count(std::uint64_t granules) {
    llvm::Value* lanes = simd::call_mark(builder_, simd::Mark::LaneCount, {}, builder_.getInt64Ty());
    llvm::Value* total =
        builder_.CreatePtrAdd(kernel_.group_state(), builder_.getInt64(offsetof(GroupState, tallied)));
    llvm::Value* old = in(Memory::Control, builder_.CreateLoad(builder_.getInt64Ty(), total));
    in(Memory::Control,
       builder_.CreateStore(builder_.CreateAdd(old, builder_.CreateMul(lanes, builder_.getInt64(granules))),
                            total));
  }

  Kernel& kernel_;
  const Access& access_;
  llvm::Instruction* before_;
  Builder builder_;
};

}  // namespace

void choose_tracking(Kernel& kernel, const std::vector<Access>& accesses, const Usage& wild,
                     const std::set<std::size_t>& unshared) {
  // Then the list of accesses is not the whole story.
  if (wild.read || wild.written || !calls_to(Primitive::GroupOp, GroupOp::Copy, *kernel.function).empty())
    return;
  std::map<std::optional<std::size_t>, Habits> by_memory;
  for (const Access& access : accesses) {
    for (const std::uint32_t index : access.target.reach.objects) {
      const ObjectInfo& object = kernel.tables.objects[index];
      note(by_memory[alias_class_of(kernel, object)], access, object);
    }
  }
  for (ObjectInfo& object : kernel.tables.objects) {
    const auto memory = alias_class_of(kernel, object);
    const Habits& habits = by_memory[memory];
    if (!memory || !object.usage.written || !habits.are_simple) continue;
    if (unshared.contains(*memory))
      object.usage.plain_read = object.usage.plain_write = object.usage.scoped_atomic = false;
    // A read that no write follows is usually of someone else's element.
    const bool is_promising = habits.suit_tally && habits.first_reads <= habits.repeated_writes;
    if (!object.usage.may_race()) {
      object.tracking = Tracking::Backup;
    } else if (is_promising && kernel.specialisation.may_tally) {
      object.tracking = Tracking::Tally;
    }
  }
}

void emit_tally(Kernel& kernel, const Access& access, const ObjectInfo& object) {
  const bool marks = object.tracking == Tracking::Tally;
  if (marks ? access.repeats : !writes(access.kind)) return;
  TallyEmitter emitter(kernel, access, llvm::cast<llvm::Instruction>(access.host));
  emitter.save_chunks();
  if (marks) emitter.mark(object.usage.finest_shift);
}

}  // namespace kernscope::core::emulator
