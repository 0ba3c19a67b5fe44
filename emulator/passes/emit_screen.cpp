#include "emulator/passes/emit_screen.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace kernscope::emulator {
namespace {

class ScreenEmitter {
 public:
  ScreenEmitter(Kernel& kernel, const Access& access, const Access::Piece& piece, llvm::Instruction* before)
      : kernel_(kernel),
        access_(access),
        builder_(before),
        word_(builder_.getInt64Ty()),
        kind_(screen_kind(access.kind)),
        offset_(builder_.CreateAdd(access.target.offset, builder_.getInt64(piece.start))),
        size_(piece.size) {}

  void emit() {
    const auto space = common_space(kernel_, access_.target.reach);
    const auto object = access_.target.reach.only_object();
    const auto is_one_granule = [&](unsigned shift) {
      return size_ == builder_.getInt64(std::uint64_t{1} << shift);
    };
    if (space == Space::Local && is_one_granule(kernel_.layout.local_granule_shift)) {
      update_local_cell();
    } else if (space == Space::Global && object &&
               is_one_granule(kernel_.layout.objects[*object].usage.granule_shift)) {
      update_global_cell(kernel_.layout.objects[*object].usage.granule_shift);
    } else {
      call_runtime();
    }
  }

 private:
  void call_runtime() {
    kernel_.call_runtime(builder_, "screen_access",
                         {kernel_.group_state(), kernel_.item(), builder_.getInt32(kind_),
                          access_.target.descriptor, offset_, size_},
                         Effect::Any);
  }

  llvm::Value* stamp_in(llvm::Value* epoch) {
    return builder_.CreateAdd(epoch,
                              builder_.CreateShl(builder_.CreateZExt(kernel_.item(), word_), kItemShift));
  }
  llvm::Value* is_other_item(llvm::Value* cell, llvm::Value* stamp) {
    return builder_.CreateICmpUGE(builder_.CreateXor(cell, stamp), builder_.getInt64(1 << kItemShift));
  }
  llvm::Value* load(llvm::Value* address) {
    return kernel_.in(Memory::RaceCells, builder_.CreateLoad(word_, address));
  }

  void update_local_cell() {
    llvm::Value* position =
        builder_.CreateAdd(object_field(kernel_, builder_, access_.target, offsetof(Object, host)), offset_);
    llvm::Value* cell = builder_.CreateGEP(word_, kernel_.state(offsetof(GroupState, local_cells)),
                                           builder_.CreateLShr(position, kernel_.layout.local_granule_shift));
    llvm::Value* epoch = kernel_.state(offsetof(GroupState, local_stamp), word_);
    llvm::Value* stamp = stamp_in(epoch);
    llvm::Value* old = load(cell);
    llvm::Value* current = builder_.CreateSelect(builder_.CreateICmpULT(old, epoch), stamp, old);
    llvm::Value* conflict = is_other_item(current, stamp);
    llvm::Value* updated = builder_.CreateOr(current, kind_);
    if (kind_ != kWriteKind) {
      updated = builder_.CreateSelect(conflict, builder_.CreateOr(updated, kManyItems), updated);
      conflict = builder_.CreateAnd(conflict, builder_.CreateICmpEQ(builder_.CreateAnd(updated, kWriteKind),
                                                                    builder_.getInt64(kWriteKind)));
    }
    kernel_.in(Memory::RaceCells, builder_.CreateStore(updated, cell));
    begin_rare_case(builder_, conflict);
    kernel_.call_runtime(builder_, "suspect_race", {kernel_.group_state()}, Effect::Reports);
  }

  /// Inline: the group owns the block, and the cell is new or this work-item's.
  void update_global_cell(unsigned shift) {
    const auto table = [&](std::size_t field) {
      return load_invariant(kernel_.setup(), builder_.getPtrTy(), access_.target.descriptor, field);
    };
    llvm::Value* granule = builder_.CreateLShr(offset_, shift);
    llvm::Value* owner = load(builder_.CreateGEP(word_, table(offsetof(Object, owners)),
                                                 builder_.CreateLShr(granule, kBlockShift)));
    llvm::Value* cell = builder_.CreateGEP(word_, table(offsetof(Object, cells)), granule);
    llvm::Value* stamp = stamp_in(kernel_.state(offsetof(GroupState, global_stamp), word_));
    llvm::Value* old = load(cell);
    llvm::Value* current = builder_.CreateSelect(
        builder_.CreateICmpULT(old, kernel_.state(offsetof(GroupState, launch_stamp), word_)), stamp, old);
    llvm::Value* unusual = builder_.CreateICmpNE(owner, kernel_.state(offsetof(GroupState, owner), word_));
    unusual = builder_.CreateOr(unusual, is_other_item(current, stamp));
    if (access_.misaligned != nullptr) unusual = builder_.CreateOr(unusual, access_.misaligned);

    llvm::Instruction* slow = nullptr;
    llvm::Instruction* quick = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(
        unusual, builder_.GetInsertPoint(), &slow, &quick,
        llvm::MDBuilder(builder_.getContext()).createBranchWeights(1, 1 << kBlockShift));
    builder_.SetInsertPoint(quick);
    kernel_.in(Memory::RaceCells,
               builder_.CreateStore(builder_.CreateOr(current, kind_ << kPastShift | kind_), cell));
    builder_.SetInsertPoint(slow);
    call_runtime();
  }

  Kernel& kernel_;
  const Access& access_;
  Builder builder_;
  llvm::Type* word_;
  std::uint64_t kind_;
  llvm::Value* offset_;
  llvm::Value* size_;
};

}  // namespace

void emit_screen(Kernel& kernel, const Access& access) {
  // Only a constant's address folds away, and nothing can race on that.
  auto* host = llvm::dyn_cast<llvm::Instruction>(access.host);
  if (host == nullptr) return;
  for (const Access::Piece& piece : access.pieces()) ScreenEmitter(kernel, access, piece, host).emit();
}

}  // namespace kernscope::emulator
