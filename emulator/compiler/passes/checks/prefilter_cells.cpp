#include "emulator/compiler/passes/checks/prefilter_cells.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/IR/MDBuilder.h>

#include <bit>

#include "emulator/compiler/cache/packing.hpp"
#include "emulator/compiler/simd/marks.hpp"
#include "emulator/compiler/simd/masks.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kWidestForOneItem = 8;
/// The rest of an updater's name is its CellUpdate.
constexpr llvm::StringLiteral kUpdaterPrefix = "prefilter.";

/// It goes through the cells a vector at a time. Cells and stamps are below 2^63, so comparisons can be
/// signed, as AVX2's are.
class UpdaterWriter {
 public:
  UpdaterWriter(const CellUpdate& update, unsigned lanes, llvm::Function& function)
      : update_(update),
        holders_(update.pattern == LanePattern::Broadcast ? 1 : lanes),
        width_(holders_ > 1 ? holders_ : std::min(std::bit_ceil(update.granules), kWidestForOneItem)),
        function_(function),
        builder_(llvm::BasicBlock::Create(function.getContext(), "", &function)),
        word_(builder_.getInt64Ty()),
        words_(width_ == 1 ? word_ : llvm::FixedVectorType::get(word_, width_)) {}

  void write() {
    function_.setLinkage(llvm::Function::InternalLinkage);
    update_.domain == Domain::Local ? write_local() : write_global();
  }

 private:
  void write_local() {
    llvm::Value* epoch = own_epoch();
    llvm::Value* warp_epoch = epoch;
    if (update_.has_warp_epochs) {
      llvm::Value* stamps =
          load_invariant(builder_, builder_.getPtrTy(), state(), offsetof(GroupState, warp_stamps));
      llvm::Value* own =
          builder_.CreateGEP(word_, stamps, builder_.CreateUDiv(first_item(), builder_.getInt64(kWarpSize)));
      warp_epoch = builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, epoch,
                                                  in(Memory::Control, builder_.CreateLoad(word_, own)));
    }
    llvm::Value* cells =
        load_invariant(builder_, builder_.getPtrTy(), state(), offsetof(GroupState, local_cells));
    llvm::Value* conflict = for_each_vector(cells, warp_epoch, [&](llvm::Value* old, llvm::Value* stamp) {
      llvm::Value* current = builder_.CreateSelect(builder_.CreateICmpSLT(old, splat(epoch)), stamp, old);
      const auto [cell, conflicts] =
          update_.has_warp_epochs ? join_warp_epoch(current, stamp, warp_epoch) : join_epoch(current, stamp);
      return std::pair(cell, in_any_lane(conflicts));
    });
    llvm::BasicBlock* suspicious = simd::new_block(builder_);
    leave_if(conflict, suspicious);
    finish(suspicious, row_of(calls::local_conflict));
  }

  /// Inline: the group owns the chunks, and each cell is new, this work-item's, or shared by reads.
  void write_global() {
    llvm::Value* owns = own_chunks();
    if (update_.marks == 0) {
      builder_.CreateRetVoid();
      return;
    }
    llvm::BasicBlock* slow = simd::new_block(builder_);
    leave_if(builder_.CreateNot(owns), slow);
    for_each_vector(table(offsetof(Object, cells)), own_epoch(), [&](llvm::Value* old, llvm::Value* stamp) {
      llvm::Value* is_new = builder_.CreateICmpSLT(old, splat(field(offsetof(GroupState, launch_stamp))));
      llvm::Value* current = builder_.CreateSelect(is_new, stamp, old);
      llvm::Value* is_other = is_other_item(current, stamp);
      llvm::Value* is_hard = is_other;
      llvm::Value* cell =
          builder_.CreateOr(stamp, builder_.CreateOr(builder_.CreateAnd(current, kKindBits), update_.marks));
      if (is_read()) {
        llvm::Value* news =
            builder_.CreateAnd(builder_.CreateXor(current, stamp), ~0ULL << kEpochShift | kAtomicKind);
        is_hard = builder_.CreateAnd(is_other, builder_.CreateIsNotNull(news));
        llvm::Value* is_known = is_read_by_several(old);
        is_hard = builder_.CreateAnd(is_hard, builder_.CreateNot(is_known));
        cell = builder_.CreateSelect(is_known, old, set_if(is_other, cell, kManyItems));
      }
      if (update_.is_cached)
        is_hard = builder_.CreateOr(is_hard, has_all(current, kAtomicKind << kPastShift));
      // The runtime goes over all the cells, and those done so far stay as they are.
      leave_if(in_any_lane(is_hard), slow);
      return Outcome(cell, builder_.getFalse());
    });
    finish(slow, row_of(calls::prefilter_access));
  }

  /// Cells, or null to leave them alone, and whether they conflict.
  using Outcome = std::pair<llvm::Value*, llvm::Value*>;

  [[nodiscard]] llvm::Value* state() const { return function_.getArg(0); }
  [[nodiscard]] llvm::Value* object() const { return function_.getArg(3); }
  [[nodiscard]] llvm::Value* position() const { return function_.getArg(4); }
  llvm::Value* lanes() {
    return is_butterfly() ? builder_.CreateAnd(function_.getArg(5), kWholeWarp >> (kWarpSize - holders_))
                          : function_.getArg(5);
  }
  [[nodiscard]] bool is_broadcast() const { return update_.pattern == LanePattern::Broadcast; }
  [[nodiscard]] bool is_read() const { return (update_.marks & kWriteKind) == kReadKind; }
  [[nodiscard]] bool is_butterfly() const { return update_.pattern == LanePattern::Butterfly; }
  /// Of the first cell.
  llvm::Value* start() {
    return is_butterfly() ? builder_.CreateAnd(position(), -(width_ * size())) : position();
  }
  [[nodiscard]] std::uint64_t size() const {
    return std::uint64_t{update_.granules} << update_.granule_shift;
  }
  [[nodiscard]] llvm::Constant* constant(std::uint64_t word) const {
    return llvm::ConstantInt::get(words_, word);
  }
  llvm::Value* field(std::size_t offset) { return load_invariant(builder_, word_, state(), offset); }
  llvm::Value* table(std::size_t offset) {
    return load_invariant(builder_, builder_.getPtrTy(), object(), offset);
  }
  llvm::Value* splat(llvm::Value* value) {
    return width_ == 1 ? value : builder_.CreateVectorSplat(width_, value);
  }

  llvm::Value* own_epoch() {
    return field(offsetof(GroupState, stamps) +
                 static_cast<std::size_t>(update_.domain) * sizeof(std::uint64_t));
  }

  /// The one whose cells come first.
  llvm::Value* first_item() {
    llvm::Value* item = builder_.CreateZExt(function_.getArg(1), word_);
    return is_broadcast() ? builder_.CreateAdd(item, simd::lowest_lane(builder_, lanes())) : item;
  }

  /// `change` gets a vector of cells with their stamps, and gives its Outcome with one i1 for all. Returns
  /// whether any conflicted.
  llvm::Value* for_each_vector(llvm::Value* cells, llvm::Value* epoch,
                               llvm::function_ref<Outcome(llvm::Value*, llvm::Value*)> change) {
    cells = builder_.CreateGEP(word_, cells, builder_.CreateLShr(start(), update_.granule_shift));
    llvm::Value* stamp = splat(builder_.CreateAdd(epoch, builder_.CreateShl(first_item(), kItemShift)));
    const auto change_from = [&](llvm::Value* first) {
      llvm::Value* address = builder_.CreateGEP(word_, cells, first);
      llvm::Value* own_stamp = builder_.CreateAdd(stamp, builder_.CreateShl(choose_cells(first), kItemShift));
      const auto [changed, conflict] = change(load(address), own_stamp);
      if (changed != nullptr) store(changed, address);
      return conflict;
    };
    const unsigned count = holders_ * update_.granules;
    if (count <= width_) return change_from(builder_.getInt32(0));
    llvm::BasicBlock* before = builder_.GetInsertBlock();
    llvm::BasicBlock* body = simd::new_block(builder_);
    builder_.CreateBr(body);
    builder_.SetInsertPoint(body);
    llvm::PHINode* first = builder_.CreatePHI(builder_.getInt32Ty(), 2);
    llvm::PHINode* so_far = builder_.CreatePHI(builder_.getInt1Ty(), 2);
    llvm::Value* conflict = builder_.CreateOr(so_far, change_from(first));
    llvm::Value* next = builder_.CreateAdd(first, builder_.getInt32(width_));
    first->addIncoming(builder_.getInt32(0), before);
    first->addIncoming(next, builder_.GetInsertBlock());
    so_far->addIncoming(builder_.getFalse(), before);
    so_far->addIncoming(conflict, builder_.GetInsertBlock());
    llvm::BasicBlock* after = simd::new_block(builder_);
    builder_.CreateCondBr(builder_.CreateICmpULT(next, builder_.getInt32(count)), body, after);
    builder_.SetInsertPoint(after);
    return conflict;
  }

  /// Sets the mask for the vector of cells from `first` on. Returns the lane that each belongs to.
  llvm::Value* choose_cells(llvm::Value* first) {
    if (width_ == 1) return constant(0);
    if (update_.granules == 1) {
      mask_ = builder_.CreateTrunc(lanes(), builder_.getIntNTy(width_));
      llvm::Value* flip = builder_.CreateLShr(builder_.CreateSub(position(), start()), update_.granule_shift);
      llvm::Value* lane = simd::steps(word_, width_, 1);
      return is_butterfly() ? builder_.CreateXor(lane, splat(flip)) : lane;
    }
    llvm::Value* index = builder_.CreateAdd(splat(first), simd::steps(builder_.getInt32Ty(), width_, 1));
    llvm::Value* lane = builder_.CreateUDiv(index, splat(builder_.getInt32(update_.granules)));
    llvm::Value* bits = builder_.CreateLShr(splat(holders_ > 1 ? lanes() : builder_.getInt32(1)), lane);
    mask_ = simd::mask_from(builder_, builder_.CreateIsNotNull(builder_.CreateAnd(bits, 1)));
    return builder_.CreateZExt(lane, words_);
  }

  llvm::Value* is_other_item(llvm::Value* cell, llvm::Value* stamp) {
    llvm::Value* differs = builder_.CreateICmpSGE(builder_.CreateXor(cell, stamp), constant(1 << kItemShift));
    if (!is_broadcast()) return differs;
    llvm::Value* later_lanes = builder_.CreateAnd(lanes(), builder_.CreateSub(lanes(), builder_.getInt32(1)));
    return builder_.CreateOr(differs, splat(builder_.CreateIsNotNull(later_lanes)));
  }

  llvm::Value* has_all(llvm::Value* cell, std::uint64_t bits) {
    return builder_.CreateICmpEQ(builder_.CreateAnd(cell, bits), constant(bits));
  }

  llvm::Value* set_if(llvm::Value* condition, llvm::Value* cell, std::uint64_t bits) {
    return builder_.CreateSelect(condition, builder_.CreateOr(cell, bits), cell);
  }

  Outcome join_epoch(llvm::Value* cell, llvm::Value* stamp) {
    llvm::Value* is_other = is_other_item(cell, stamp);
    cell = set_if(is_other, builder_.CreateOr(cell, update_.marks), kManyItems);
    return {cell,
            update_.marks == kKindBits ? is_other : builder_.CreateAnd(is_other, has_all(cell, kPastBits))};
  }

  Outcome join_warp_epoch(llvm::Value* cell, llvm::Value* stamp, llvm::Value* warp_epoch) {
    llvm::Value* is_other_warp = builder_.CreateIsNotNull(
        builder_.CreateAnd(builder_.CreateXor(cell, stamp), kManyItems >> kWarpShift << kWarpShift));
    llvm::Value* is_renewed = builder_.CreateAnd(builder_.CreateNot(is_other_warp),
                                                 builder_.CreateICmpSLT(cell, splat(warp_epoch)));
    cell = builder_.CreateSelect(is_renewed, builder_.CreateOr(stamp, builder_.CreateAnd(cell, kPastBits)),
                                 cell);
    cell = set_if(is_other_item(cell, stamp), builder_.CreateOr(cell, update_.marks), kManyLanes);
    return {set_if(is_other_warp, cell, kManyItems),
            builder_.CreateSelect(is_other_warp, has_all(cell, kPastBits),
                                  has_all(cell, kManyLanes | kWriteKind))};
  }

  llvm::Value* in_any_lane(llvm::Value* conditions) {
    if (width_ == 1) return conditions;
    return builder_.CreateIsNotNull(builder_.CreateAnd(simd::mask_from(builder_, conditions), mask_));
  }

  llvm::Value* load_word(llvm::Value* address) {
    return in(Memory::RaceCells, builder_.CreateLoad(word_, address));
  }

  llvm::Value* load(llvm::Value* cells) {
    if (width_ == 1) return load_word(cells);
    return simd::load_lanes(builder_, words_, cells, mask_,
                            alias_tag(builder_.getContext(), Memory::RaceCells));
  }

  void store(llvm::Value* words, llvm::Value* cells) {
    if (width_ == 1) {
      in(Memory::RaceCells, builder_.CreateStore(words, cells));
    } else {
      simd::store_lanes(builder_, words, cells, mask_, alias_tag(builder_.getContext(), Memory::RaceCells));
    }
  }

  void leave_if(llvm::Value* condition, llvm::BasicBlock* rare) {
    llvm::BasicBlock* usual = simd::new_block(builder_);
    builder_.CreateCondBr(condition, rare, usual,
                          llvm::MDBuilder(builder_.getContext()).createUnlikelyBranchWeights());
    builder_.SetInsertPoint(usual);
  }

  /// Ends the usual path, and has the rare one pass the whole access on.
  void finish(llvm::BasicBlock* rare, const RuntimeCall& call) {
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(rare);
    const auto pass_on = [&](llvm::Value* item, llvm::Value* at, llvm::Value* mask) {
      call_runtime(builder_, call,
                   {state(), item, function_.getArg(2), object(), at, builder_.getInt64(size()),
                    builder_.getInt64(is_broadcast() ? 0 : size()), mask});
    };
    if (is_butterfly()) {
      simd::for_each_lane(builder_, lanes(), true, [&](llvm::Value* lane) {
        pass_on(builder_.CreateAdd(function_.getArg(1), builder_.CreateTrunc(lane, builder_.getInt32Ty())),
                builder_.CreateXor(position(), builder_.CreateShl(lane, update_.granule_shift)),
                builder_.getInt32(1));
      });
    } else {
      pass_on(function_.getArg(1), position(), lanes());
    }
    builder_.CreateRetVoid();
  }

  /// One more read of such a cell tells nothing new.
  llvm::Value* is_read_by_several(llvm::Value* cell) {
    return builder_.CreateAnd(
        builder_.CreateICmpSGE(cell, splat(field(offsetof(GroupState, launch_stamp)))),
        builder_.CreateICmpEQ(builder_.CreateAnd(cell, kManyItems | kKindBits),
                              constant(kSeveralGroups | kReadKind << kPastShift | kReadKind)));
  }

  /// For a read in another's chunk. A writer finds the marks of those several.
  void return_if_read_by_several() {
    llvm::BasicBlock* go_on = simd::new_block(builder_);
    llvm::LoadInst* cells = builder_.CreateLoad(builder_.getPtrTy(), table(offsetof(Object, foreign_cells)));
    cells->setAtomic(llvm::AtomicOrdering::Acquire);
    // A group that is held at a barrier of the grid has no owner's mark, and must tell the runtime.
    leave_if(builder_.CreateOr(builder_.CreateIsNull(cells),
                               builder_.CreateICmpULT(field(offsetof(GroupState, owner)),
                                                      field(offsetof(GroupState, launch_stamp)))),
             go_on);
    leave_if(for_each_vector(cells, own_epoch(),
                             [&](llvm::Value* old, llvm::Value*) {
                               return Outcome(nullptr,
                                              in_any_lane(builder_.CreateNot(is_read_by_several(old))));
                             }),
             go_on);
    builder_.CreateRetVoid();
    builder_.SetInsertPoint(go_on);
  }

  /// Claims those that nobody has yet.
  llvm::Value* own_chunks() {
    const unsigned shift = chunk_shift(update_.granule_shift);
    const auto chunk_at = [&](llvm::Value* lane, std::uint64_t byte) {
      llvm::Value* own = builder_.CreateAdd(
          start(), builder_.CreateMul(lane, builder_.getInt64(is_broadcast() ? 0 : size())));
      return builder_.CreateLShr(builder_.CreateAdd(own, builder_.getInt64(byte)), shift);
    };
    const auto is_own = [&](llvm::Value* chunk) {
      return builder_.CreateICmpEQ(
          load_word(builder_.CreateGEP(word_, table(offsetof(Object, owners)), chunk)),
          field(offsetof(GroupState, owner)));
    };
    llvm::Value* first = chunk_at(simd::lowest_lane(builder_, lanes()), 0);
    llvm::Value* last =
        chunk_at(simd::highest_lane(builder_, lanes()), size() - (1U << update_.granule_shift));
    llvm::Value* owns_all = builder_.CreateAnd(is_own(first), is_own(last));
    for (std::uint64_t between = 1; between << shift < holders_ * size(); ++between) {
      llvm::Value* chunk = builder_.CreateAdd(first, builder_.getInt64(between));
      owns_all = builder_.CreateAnd(
          owns_all, is_own(builder_.CreateBinaryIntrinsic(llvm::Intrinsic::umin, chunk, last)));
    }
    const auto claim = [&] {
      if (is_read() && !update_.is_cached) return_if_read_by_several();
      return simd::Results{builder_.CreateIsNotNull(
          call_runtime(builder_, calls::claim_chunks, state(), object(), first, last))};
    };
    return simd::branch_on(
               builder_, owns_all, [&] { return simd::Results{builder_.getTrue()}; }, claim)
        .front();
  }

  const CellUpdate& update_;
  unsigned holders_;  ///< How many work-items have cells of their own.
  unsigned width_;
  llvm::Function& function_;
  Builder builder_;
  llvm::Type* word_;
  llvm::Type* words_;
  llvm::Value* mask_ = nullptr;  ///< Of the cells at hand.
};

}  // namespace

llvm::Function* cell_updater(llvm::Module& module, const CellUpdate& update) {
  const std::string name = kUpdaterPrefix.str() + llvm::toHex(pack(update));
  if (llvm::Function* known = module.getFunction(name)) return known;
  Builder types(module.getContext());
  auto* type = llvm::FunctionType::get(types.getVoidTy(),
                                       {types.getPtrTy(), types.getInt32Ty(), types.getInt32Ty(),
                                        types.getPtrTy(), types.getInt64Ty(), types.getInt32Ty()},
                                       false);
  llvm::Function* function = llvm::Function::Create(type, llvm::Function::ExternalLinkage, name, module);
  function->setDoesNotThrow();
  function->addFnAttr(llvm::Attribute::AlwaysInline);
  if (update.is_joint) {
    simd::mark_joint(*function);
  } else {
    simd::mark_serial(*function, simd::kCommutesWithAll);
    UpdaterWriter(update, 1, *function).write();
  }
  return function;
}

void define_joint_updaters(llvm::Module& module, unsigned lanes) {
  for (llvm::Function& function : module) {
    llvm::StringRef name = function.getName();
    if (!function.isDeclaration() || !name.consume_front(kUpdaterPrefix)) continue;
    CellUpdate update{};
    unpack(llvm::fromHex(name), update);
    UpdaterWriter(update, lanes, function).write();
  }
}

}  // namespace kernscope::core::emulator
