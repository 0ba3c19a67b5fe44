#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/passes/checks/prefilter_cells.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {
namespace {

/// A longer access takes so long anyway that a call makes no difference.
constexpr std::uint64_t kMostInlineGranules = 16;

/// Only a hint: whether lanes make a butterfly is tested when they run.
bool comes_from_xor(const llvm::Value* offset, unsigned depth = 8) {
  const auto* step = llvm::dyn_cast<llvm::Instruction>(offset);
  if (step == nullptr || depth == 0 || llvm::isa<llvm::LoadInst, llvm::PHINode>(step)) return false;
  return step->getOpcode() == llvm::Instruction::Xor ||
         llvm::any_of(step->operand_values(),
                      [&](const llvm::Value* part) { return comes_from_xor(part, depth - 1); });
}

class PrefilterEmitter {
 public:
  PrefilterEmitter(Kernel& kernel, const Access& access, const Access::Piece& piece,
                   llvm::Instruction* before)
      : kernel_(kernel),
        access_(access),
        builder_(before),
        offset_(builder_.CreateAdd(access.target.offset, builder_.getInt64(piece.start))),
        size_(piece.size) {}

  void emit(const RaceChecks& checks, bool may_race) {
    const auto space = common_space(kernel_, access_.target.reach);
    if (!space) {
      llvm::Value* actual =
          load_invariant(builder_, builder_.getInt8Ty(), access_.target.descriptor, offsetof(Object, space));
      llvm::Value* is_shared =
          builder_.CreateICmpNE(actual, builder_.getInt8(static_cast<std::uint8_t>(Space::Private)));
      builder_.SetInsertPoint(branch(is_shared, false).first);
    }
    const auto shift = space == Space::Local ? std::optional(checks.local.granule_shift) : shift_of_buffers();
    const auto* size = llvm::dyn_cast<llvm::ConstantInt>(size_);
    if (!space || !shift || size == nullptr || size->isZero() ||
        size->getZExtValue() >> *shift > kMostInlineGranules) {
      call_prefilter();
      return;
    }
    CellUpdate update{Domain::Local,
                      may_race ? marks_of(access_.kind, access_.traits, *space) : 0,
                      *shift,
                      static_cast<unsigned>(size->getZExtValue() >> *shift),
                      checks.has_warp_epochs,
                      access_.traits.is_cached};
    if (space == Space::Local) {
      llvm::Value* start = object_field(kernel_, builder_, access_.target, offsetof(Object, host));
      update_cells(update, builder_.CreateAdd(start, offset_));
    } else {
      update.domain = kernel_.tables.objects[access_.target.reach.objects.back()].is_image ? Domain::Image
                                                                                           : Domain::Global;
      update_cells(update, offset_);
    }
  }

 private:
  /// The granule of the buffers that the access may reach, if one piece of inline code can serve them all.
  [[nodiscard]] std::optional<unsigned> shift_of_buffers() const {
    const auto& objects = access_.target.reach.objects;
    if (objects.empty()) return std::nullopt;
    const ObjectInfo& last = kernel_.tables.objects[objects.back()];
    const auto is_alike = [&](std::uint32_t index) {
      const ObjectInfo& object = kernel_.tables.objects[index];
      return index == 0 || (object.space == Space::Global && object.usage.written &&
                            object.usage.may_race() == last.usage.may_race() &&
                            object.usage.granule_shift == last.usage.granule_shift);
    };
    if (!llvm::all_of(objects, is_alike) || (last.is_image && reads(access_.kind))) return std::nullopt;
    return last.usage.granule_shift;
  }

  void call_prefilter() {
    kernel_.call_at_site(builder_, calls::prefilter_access, access_.site, access_.target.descriptor, offset_,
                         size_, builder_.getInt64(0), builder_.getInt32(1));
  }

  /// Whether a vector's lanes can share the work, where their accesses allow it.
  [[nodiscard]] bool may_be_joint(const CellUpdate& update) const {
    if (most_lanes(kernel_) == 1) return false;
    // Warp epochs need all lanes in one warp.
    return update.domain != Domain::Local || !update.has_warp_epochs ||
           kernel_.size.ask(SizeTest::WidthIsMultipleOf, lanes_for(kernel_)) ||
           kernel_.size.ask(SizeTest::HasRowsAtMost, 1);
  }

  void update_cells(const CellUpdate& alone, llvm::Value* position) {
    llvm::Instruction* next = &*builder_.GetInsertPoint();
    if (alone.domain != Domain::Local && access_.misaligned != nullptr) {
      const auto [across_cells, in_whole_cells] = branch(access_.misaligned, true);
      builder_.SetInsertPoint(across_cells);
      call_prefilter();
      next = in_whole_cells;
    }
    builder_.SetInsertPoint(next);
    if (may_be_joint(alone)) {
      try_together(alone, LanePattern::Consecutive, position);
      if (!writes(access_.kind)) try_together(alone, LanePattern::Broadcast, position);
      if (alone.granules == 1 && comes_from_xor(access_.target.offset))
        try_together(alone, LanePattern::Butterfly, position);
    }
    call_updater(alone, access_.target.descriptor, position, builder_.getInt32(1));
  }

  void call_updater(const CellUpdate& update, llvm::Value* object, llvm::Value* position, llvm::Value* mask) {
    builder_.CreateCall(
        cell_updater(*kernel_.module, update),
        {kernel_.group_state(), kernel_.item(), builder_.getInt32(access_.site), object, position, mask});
  }

  /// What is emitted next runs only if the lanes do not have the pattern.
  void try_together(CellUpdate update, LanePattern pattern, llvm::Value* position) {
    update.is_joint = true;
    update.pattern = pattern;
    const bool is_butterfly = pattern == LanePattern::Butterfly;
    if (is_butterfly)
      position = simd::call_mark(builder_, simd::Mark::Butterfly, {position, size_}, position->getType());
    // The optimiser may hide the item's stride too, as after `if (id == 9)`.
    llvm::SmallVector<llvm::Value*> strides{
        position, pattern == LanePattern::Consecutive ? size_ : builder_.getInt64(0), kernel_.item(),
        builder_.getInt32(1)};
    llvm::Value* object = access_.target.descriptor;
    if (!access_.target.reach.only_object())
      strides.append({builder_.CreatePtrToInt(object, builder_.getInt64Ty()), builder_.getInt64(0)});
    llvm::Value* fits = simd::call_mark(builder_, simd::Mark::HasStride, strides, builder_.getInt1Ty());
    if (is_butterfly) fits = builder_.CreateAnd(fits, builder_.CreateIsNotNeg(position));
    const auto [together, otherwise] = branch(fits, false);
    builder_.SetInsertPoint(together);
    // A butterfly's lanes are all active.
    llvm::Value* mask = builder_.getInt32(kWholeWarp);
    if (!is_butterfly) mask = simd::call_mark(builder_, simd::Mark::ActiveLanes, {}, mask->getType());
    call_updater(update, object, position, mask);
    builder_.SetInsertPoint(otherwise);
  }

  /// The ends of the two ways.
  std::pair<llvm::Instruction*, llvm::Instruction*> branch(llvm::Value* condition, bool is_rare) {
    std::pair<llvm::Instruction*, llvm::Instruction*> ways{};
    llvm::SplitBlockAndInsertIfThenElse(
        condition, builder_.GetInsertPoint(), &ways.first, &ways.second,
        is_rare ? llvm::MDBuilder(builder_.getContext()).createUnlikelyBranchWeights() : nullptr);
    return ways;
  }

  Kernel& kernel_;
  const Access& access_;
  Builder builder_;
  llvm::Value* offset_;
  llvm::Value* size_;
};

}  // namespace

void emit_prefilter(Kernel& kernel, const Access& access, const RaceChecks& checks, bool may_race) {
  // Only a constant's address folds away, and nothing can race on that.
  auto* host = llvm::dyn_cast<llvm::Instruction>(access.host);
  if (host == nullptr) return;
  for (const Access::Piece& piece : access.pieces())
    PrefilterEmitter(kernel, access, piece, host).emit(checks, may_race);
}

}  // namespace kernscope::core::emulator
