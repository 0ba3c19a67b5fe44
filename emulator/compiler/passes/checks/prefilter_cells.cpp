#include "emulator/compiler/passes/checks/prefilter_cells.hpp"

#include <fmt/format.h>
#include <llvm/IR/MDBuilder.h>

#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/masks.hpp"

namespace kernscope::core::emulator {
namespace {

/// Cells and stamps are below 2^63, so comparisons can be signed, as AVX2's are.
class UpdaterWriter {
 public:
  UpdaterWriter(Kernel& kernel, const CellUpdate& update, unsigned lanes, llvm::Function& function)
      : kernel_(kernel),
        update_(update),
        lanes_(lanes),
        function_(function),
        builder_(llvm::BasicBlock::Create(function.getContext(), "", &function)),
        word_(builder_.getInt64Ty()),
        words_(lanes == 1 ? word_ : llvm::FixedVectorType::get(word_, lanes)),
        mask_(builder_.CreateTrunc(function.getArg(4), builder_.getIntNTy(lanes))),
        granule_(builder_.CreateLShr(function.getArg(3), update.granule_shift)) {}

  void write_local() {
    llvm::Value* cells = builder_.CreateGEP(
        word_, load_invariant(builder_, builder_.getPtrTy(), state(), offsetof(GroupState, local_cells)),
        granule_);
    llvm::Value* epoch = field(offsetof(GroupState, local_stamp));
    llvm::Value* stamp = stamp_in(epoch);
    llvm::Value* old = load(cells);
    llvm::Value* current = builder_.CreateSelect(builder_.CreateICmpSLT(old, splat(epoch)), stamp, old);
    llvm::Value* conflict = is_other_item(current, stamp);
    llvm::Value* updated = builder_.CreateOr(current, update_.kind);
    if (update_.kind != kWriteKind) {
      updated = builder_.CreateSelect(conflict, builder_.CreateOr(updated, kManyItems), updated);
      conflict =
          builder_.CreateAnd(conflict, builder_.CreateICmpEQ(builder_.CreateAnd(updated, kWriteKind),
                                                             llvm::ConstantInt::get(words_, kWriteKind)));
    }
    store(updated, cells);
    llvm::BasicBlock* suspicious = simd::new_block(builder_);
    leave_if(in_any_lane(conflict), suspicious);
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(suspicious);
    call_runtime(builder_, calls::suspect_race, state());
    builder_.CreateRetVoid();
  }

  /// Inline: the group owns the chunk, and the cell is new or this work-item's.
  void write_global() {
    llvm::BasicBlock* slow = simd::new_block(builder_);
    leave_if(builder_.CreateNot(own_chunks()), slow);
    llvm::Value* cells = builder_.CreateGEP(word_, table(offsetof(Object, cells)), granule_);
    llvm::Value* stamp = stamp_in(field(offsetof(GroupState, global_stamp)));
    llvm::Value* old = load(cells);
    llvm::Value* is_new = builder_.CreateICmpSLT(old, splat(field(offsetof(GroupState, launch_stamp))));
    llvm::Value* current = builder_.CreateSelect(is_new, stamp, old);
    leave_if(in_any_lane(is_other_item(current, stamp)), slow);
    store(builder_.CreateOr(current, update_.kind << kPastShift | update_.kind), cells);
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(slow);
    call_runtime(builder_, calls::prefilter_lanes, state(), function_.getArg(1),
                 builder_.getInt32(update_.kind), object(), function_.getArg(3),
                 builder_.getInt64(1 << update_.granule_shift), function_.getArg(4));
    builder_.CreateRetVoid();
  }

 private:
  [[nodiscard]] llvm::Value* state() const { return function_.getArg(0); }
  [[nodiscard]] llvm::Value* object() const { return function_.getArg(2); }
  llvm::Value* field(std::size_t offset) { return load_invariant(builder_, word_, state(), offset); }
  llvm::Value* table(std::size_t offset) {
    return load_invariant(builder_, builder_.getPtrTy(), object(), offset);
  }
  llvm::Value* splat(llvm::Value* word) {
    return lanes_ == 1 ? word : builder_.CreateVectorSplat(lanes_, word);
  }

  llvm::Value* stamp_in(llvm::Value* epoch) {
    llvm::Value* first = splat(builder_.CreateAdd(
        epoch, builder_.CreateShl(builder_.CreateZExt(function_.getArg(1), word_), kItemShift)));
    return lanes_ == 1 ? first : builder_.CreateAdd(first, simd::steps(word_, lanes_, 1 << kItemShift));
  }

  llvm::Value* is_other_item(llvm::Value* cell, llvm::Value* stamp) {
    return builder_.CreateICmpSGE(builder_.CreateXor(cell, stamp),
                                  llvm::ConstantInt::get(words_, 1 << kItemShift));
  }

  llvm::Value* in_any_lane(llvm::Value* conditions) {
    if (lanes_ == 1) return conditions;
    return builder_.CreateIsNotNull(builder_.CreateAnd(simd::mask_from(builder_, conditions), mask_));
  }

  llvm::Value* load_word(llvm::Value* address) {
    return kernel_.in(Memory::RaceCells, builder_.CreateLoad(word_, address));
  }

  llvm::Value* load(llvm::Value* cells) {
    if (lanes_ == 1) return load_word(cells);
    return simd::load_lanes(builder_, words_, cells, mask_, kernel_.alias_tag(Memory::RaceCells));
  }

  void store(llvm::Value* words, llvm::Value* cells) {
    if (lanes_ == 1) {
      kernel_.in(Memory::RaceCells, builder_.CreateStore(words, cells));
    } else {
      simd::store_lanes(builder_, words, cells, mask_, kernel_.alias_tag(Memory::RaceCells));
    }
  }

  void leave_if(llvm::Value* condition, llvm::BasicBlock* rare) {
    llvm::BasicBlock* usual = simd::new_block(builder_);
    builder_.CreateCondBr(condition, rare, usual,
                          llvm::MDBuilder(builder_.getContext()).createUnlikelyBranchWeights());
    builder_.SetInsertPoint(usual);
  }

  /// Claims those that nobody has yet. A vector is no longer than a chunk, so it touches two at most.
  llvm::Value* own_chunks() {
    const auto chunk_of = [&](llvm::Value* lane) {
      return builder_.CreateLShr(builder_.CreateAdd(granule_, lane), kChunkShift);
    };
    const auto is_own = [&](llvm::Value* chunk) {
      return builder_.CreateICmpEQ(
          load_word(builder_.CreateGEP(word_, table(offsetof(Object, owners)), chunk)),
          field(offsetof(GroupState, owner)));
    };
    llvm::Value* first = chunk_of(simd::lowest_lane(builder_, mask_));
    llvm::Value* last = chunk_of(simd::highest_lane(builder_, mask_));
    const auto claim = [&] {
      return simd::Results{builder_.CreateIsNotNull(
          call_runtime(builder_, calls::claim_chunks, state(), object(), first, last))};
    };
    return simd::branch_on(
               builder_, builder_.CreateAnd(is_own(first), is_own(last)),
               [&] { return simd::Results{builder_.getTrue()}; }, claim)
        .front();
  }

  Kernel& kernel_;
  const CellUpdate& update_;
  unsigned lanes_;
  llvm::Function& function_;
  Builder builder_;
  llvm::Type* word_;
  llvm::Type* words_;
  llvm::Value* mask_;
  llvm::Value* granule_;
};

}  // namespace

llvm::Function* cell_updater(Kernel& kernel, const CellUpdate& update, unsigned lanes) {
  const std::string name = fmt::format("prefilter.{}.{}.{}.{}", static_cast<int>(update.space), update.kind,
                                       update.granule_shift, lanes);
  if (llvm::Function* known = kernel.module->getFunction(name)) return known;
  Builder types(kernel.module->getContext());
  auto* type = llvm::FunctionType::get(
      types.getVoidTy(),
      {types.getPtrTy(), types.getInt32Ty(), types.getPtrTy(), types.getInt64Ty(), types.getInt32Ty()},
      false);
  llvm::Function* function =
      llvm::Function::Create(type, llvm::Function::InternalLinkage, name, *kernel.module);
  function->setDoesNotThrow();
  function->addFnAttr(llvm::Attribute::AlwaysInline);
  if (lanes == 1) {
    simd::mark_serial(*function, simd::kCommutesWithAll);
  } else {
    simd::mark_joint(*function);
  }
  UpdaterWriter writer(kernel, update, lanes, *function);
  if (update.space == Space::Local) {
    writer.write_local();
  } else {
    writer.write_global();
  }
  return function;
}

}  // namespace kernscope::core::emulator
