
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/passes/checks/prefilter_cells.hpp"
#include "emulator/compiler/passes/regions/lane_plan.hpp"
#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {
namespace {

class PrefilterEmitter {
 public:
  PrefilterEmitter(Kernel& kernel, const Access& access, const Access::Piece& piece,
                   llvm::Instruction* before)
      : kernel_(kernel),
        access_(access),
        builder_(before),
        kind_(prefilter_kind(access.kind)),
        offset_(builder_.CreateAdd(access.target.offset, builder_.getInt64(piece.start))),
        size_(piece.size) {}

  void emit(unsigned local_granule_shift) {
    const auto space = common_space(kernel_, access_.target.reach);
    const auto object = access_.target.reach.only_object();
    const auto is_one_granule = [&](unsigned shift) {
      return size_ == builder_.getInt64(std::uint64_t{1} << shift);
    };
    if (space == Space::Local && is_one_granule(local_granule_shift)) {
      llvm::Value* start = object_field(kernel_, builder_, access_.target, offsetof(Object, host));
      update_cell({Space::Local, kind_, local_granule_shift}, builder_.CreateAdd(start, offset_));
    } else if (space == Space::Global && object &&
               is_one_granule(kernel_.tables.objects[*object].usage.granule_shift)) {
      update_cell({Space::Global, kind_, kernel_.tables.objects[*object].usage.granule_shift}, offset_);
    } else {
      call_prefilter();
    }
  }

 private:
  void call_prefilter() {
    call_runtime(builder_, calls::prefilter_access, kernel_.group_state(), kernel_.item(),
                 builder_.getInt32(kind_), access_.target.descriptor, offset_, size_);
  }

  void update_cell(const CellUpdate& update, llvm::Value* position) {
    llvm::Instruction* next = &*builder_.GetInsertPoint();
    if (update.space == Space::Global && access_.misaligned != nullptr) {
      const auto [across_cells, in_one_cell] = branch(access_.misaligned, true);
      builder_.SetInsertPoint(across_cells);
      call_prefilter();
      next = in_one_cell;
    }
    builder_.SetInsertPoint(next);
    const auto call = [&](unsigned lanes, llvm::Value* mask) {
      builder_.CreateCall(cell_updater(kernel_, update, lanes),
                          {kernel_.group_state(), kernel_.item(), access_.target.descriptor, position, mask});
    };
    // Lanes can share the work only if each has a cell of its own. The optimiser may hide the item's stride
    // too, as after `if (id == 9)`.
    if (lanes_for(kernel_) > 1 && access_.target.reach.only_object()) {
      const auto [together, in_turns] = branch(
          simd::call_mark(builder_, simd::Mark::HasStride,
                          {position, size_, kernel_.item(), builder_.getInt32(1)}, builder_.getInt1Ty()),
          false);
      builder_.SetInsertPoint(together);
      call(lanes_for(kernel_), simd::call_mark(builder_, simd::Mark::ActiveLanes, {}, builder_.getInt32Ty()));
      builder_.SetInsertPoint(in_turns);
    }
    call(1, builder_.getInt32(1));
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
  std::uint64_t kind_;
  llvm::Value* offset_;
  llvm::Value* size_;
};

}  // namespace

void emit_prefilter(Kernel& kernel, const Access& access, unsigned local_granule_shift) {
  // Only a constant's address folds away, and nothing can race on that.
  auto* host = llvm::dyn_cast<llvm::Instruction>(access.host);
  if (host == nullptr) return;
  for (const Access::Piece& piece : access.pieces())
    PrefilterEmitter(kernel, access, piece, host).emit(local_granule_shift);
}

}  // namespace kernscope::core::emulator
