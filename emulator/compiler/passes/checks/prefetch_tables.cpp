// A kernel that follows indices into a large table waits for memory at each step. Usually the processor runs
// ahead, and those waits overlap. It cannot in a loop that searches, whose end it guesses wrongly, or in one
// that uses the results of atomics. So there a work-item also works out where a later one will go, and has
// the processor fetch that.
// It is only a guess, from a copy of the offset's arithmetic, and no result depends on it.

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "emulator/compiler/passes/checks/checks.hpp"
#include "emulator/compiler/passes/common/analyses.hpp"
#include "emulator/compiler/passes/common/value_flow.hpp"
#include "emulator/compiler/simd/masks.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kItemsAhead = 32;
/// With many accesses for each work-item, those would push each other out of the cache.
constexpr unsigned kItemsAheadInLoop = 6;
/// A smaller table is in the cache anyway.
constexpr std::uint64_t kLargeTable = 1 << 20;
constexpr std::size_t kMostPrefetches = 6;
constexpr std::size_t kMostCopied = 64;

bool is_in_one_buffer(const Kernel& kernel, const Access& access) {
  return access.target.reach.only_object() && common_space(kernel, access.target.reach) == Space::Global;
}

class Prefetcher {
 public:
  Prefetcher(Kernel& kernel, const std::vector<Access>& accesses, const llvm::LoopInfo& loops)
      : kernel_(kernel), loops_(loops), builder_(kernel.module->getContext()) {
    for (const Access& access : accesses) {
      if (access.kind == AccessKind::Read && access.result->getType()->isIntegerTy() &&
          is_in_one_buffer(kernel, access))
        loads_[access.result] = &access;
    }
  }

  /// How many loads lead to the offset, one after another; 0 also if it cannot be foreseen.
  unsigned indirections(const Access& access) {
    depths_.clear();
    return depth_of(access.target.offset).value_or(0);
  }

  void emit(const Access& access, unsigned steps_ahead) {
    indirections(access);
    const bool follows_counter =
        llvm::any_of(llvm::make_first_range(depths_), [&](auto* step) { return is_counter(step); });
    builder_.SetInsertPoint(
        follows_counter ? llvm::cast<llvm::Instruction>(access.host)
                        : &*kernel_.function->getEntryBlock().getSingleSuccessor()->getFirstInsertionPt());
    llvm::Value* size = object_field(kernel_, builder_, access.target, offsetof(Object, size));
    guards_.push_back({builder_.CreateICmpUGE(size, builder_.getInt64(kLargeTable))});
    const unsigned items_ahead = steps_ahead * (follows_counter ? kItemsAheadInLoop : kItemsAhead);
    copies_.clear();
    for (llvm::Value* id : {kernel_.item(), kernel_.local_id(0)})
      copies_[id] = builder_.CreateAdd(id, llvm::ConstantInt::get(id->getType(), items_ahead));
    llvm::Value* address = address_of(access.target, later(access.target.offset));
    // A swap often only reads.
    const bool will_write = writes(access.kind) && !llvm::isa<llvm::AtomicCmpXchgInst>(access.instruction);
    guards_.back().last = simd::prefetch(builder_, address, will_write);
  }

  /// Last, since it changes the loops' blocks.
  void skip_small_tables() {
    for (const auto& [is_large, last] : guards_) {
      llvm::Instruction* first = llvm::cast<llvm::Instruction>(is_large)->getNextNode();
      llvm::Instruction* end = last->getNextNode();
      builder_.SetInsertPoint(end);
      begin_rare_case(builder_, is_large);
      builder_.GetInsertBlock()->splice(builder_.GetInsertPoint(), first->getParent(), first->getIterator(),
                                        std::next(last->getIterator()));
    }
  }

 private:
  struct Guard {
    llvm::Value* is_large;
    llvm::Instruction* last = nullptr;  ///< Of the instructions that follow it.
  };

  /// A counter is in step with the later work-item's, whereas a probe begins afresh there.
  [[nodiscard]] bool is_counter(const llvm::Value* value) const {
    return llvm::isa<llvm::PHINode>(value) && depths_.lookup(value) == 0U;
  }

  static bool is_fixed(const llvm::Value* value) {
    const auto* step = llvm::dyn_cast<llvm::Instruction>(value);
    return step == nullptr || (llvm::isa<llvm::LoadInst>(step) && step->getParent()->isEntryBlock());
  }

  /// The value that it has as a loop begins, or that it only passes on; otherwise null.
  [[nodiscard]] llvm::Value* source_of(const llvm::Instruction& step) const {
    if (primitive_of(step) == Primitive::Read || primitive_of(step) == Primitive::Hidden)
      return step.getOperand(0);
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(&step);
    if (phi == nullptr || !phi->getType()->isIntegerTy() || !loops_.isLoopHeader(phi->getParent()))
      return nullptr;
    const llvm::BasicBlock* before = loops_.getLoopFor(phi->getParent())->getLoopPredecessor();
    return before != nullptr ? phi->getIncomingValueForBlock(before) : nullptr;
  }

  std::optional<unsigned> depth_of(const llvm::Value* value) {
    if (is_fixed(value)) return 0;
    if (const auto [known, is_new] = depths_.try_emplace(value); !is_new || depths_.size() > kMostCopied)
      return known->second;
    const auto& step = *llvm::cast<llvm::Instruction>(value);
    std::optional<unsigned> depth;
    if (const Access* load = loads_.lookup(value)) {
      depth = depth_of(load->target.offset);
      if (depth) ++*depth;
    } else if (const llvm::Value* source = source_of(step)) {
      depth = depth_of(source);
    } else if (llvm::isa<llvm::BinaryOperator, llvm::CastInst, llvm::SelectInst, llvm::ICmpInst>(step) &&
               !step.isIntDivRem()) {
      depth = 0;
      for (const llvm::Value* part : step.operand_values()) {
        const std::optional<unsigned> own = depth_of(part);
        depth = depth && own ? std::max(depth, own) : std::nullopt;
      }
    }
    return depths_[value] = depth;
  }

  llvm::Value* address_of(const Target& target, llvm::Value* offset) {
    return builder_.CreatePtrAdd(host_address(kernel_, builder_, target, offsetof(Object, host)), offset);
  }

  /// Outside its buffer it reads something harmless instead.
  llvm::Value* load_later(const Access& load) {
    llvm::Value* offset = builder_.CreateFreeze(later(load.target.offset));
    llvm::Value* end = builder_.CreateBinaryIntrinsic(
        llvm::Intrinsic::usub_sat, object_field(kernel_, builder_, load.target, offsetof(Object, readable)),
        load.size);
    llvm::Value* address = builder_.CreateSelect(builder_.CreateICmpULT(offset, end),
                                                 address_of(load.target, offset), kernel_.group_state());
    return in(Memory::Global, builder_.CreateAlignedLoad(load.result->getType(), address, kUnaligned));
  }

  llvm::Value* later(llvm::Value* value) {
    if (llvm::Value* known = copies_.lookup(value)) return known;
    if (is_fixed(value)) return value;
    const auto& step = *llvm::cast<llvm::Instruction>(value);
    llvm::Value* copy = nullptr;
    if (const Access* load = loads_.lookup(value)) {
      copy = load_later(*load);
    } else if (llvm::Value* source = source_of(step)) {
      copy = later(source);
      if (is_counter(value)) copy = builder_.CreateAdd(copy, builder_.CreateSub(value, source));
    } else {
      llvm::Instruction* made = step.clone();
      for (llvm::Use& part : made->operands()) part.set(later(part));
      copy = builder_.Insert(made);
    }
    return copies_[value] = copy;
  }

  Kernel& kernel_;
  const llvm::LoopInfo& loops_;
  Builder builder_;
  llvm::SmallVector<Guard> guards_;
  llvm::DenseMap<const llvm::Value*, const Access*> loads_;  ///< By their results.
  llvm::DenseMap<const llvm::Value*, std::optional<unsigned>> depths_;
  llvm::DenseMap<const llvm::Value*, llvm::Value*> copies_;
};

bool decides_end(const llvm::Value& value, const llvm::Loop& loop) {
  return flows_to(value, [&](const llvm::Use&, const llvm::Instruction& user) {
    if (!loop.contains(&user) || user.mayReadOrWriteMemory()) return Flow::Ends;
    return user.isTerminator() && loop.isLoopExiting(user.getParent()) ? Flow::Found : Flow::GoesOn;
  });
}

}  // namespace

void prefetch_tables(Kernel& kernel, const std::vector<Access>& accesses) {
  if (kernel.specialisation.stepping != Stepping::Off) return;
  const llvm::LoopInfo loops((llvm::DominatorTree(*kernel.function)));
  Prefetcher prefetcher(kernel, accesses, loops);
  const auto stalls = [&](const Access& access) {
    const llvm::Loop* loop = loops.getLoopFor(access.instruction->getParent());
    if (loop == nullptr || !reads(access.kind) || !is_in_one_buffer(kernel, access) ||
        prefetcher.indirections(access) == 0)
      return false;
    return is_atomic(access.kind) ? !commutes(*access.instruction) : decides_end(*access.result, *loop);
  };
  if (llvm::none_of(accesses, stalls)) return;

  llvm::SmallVector<std::pair<const Access*, unsigned>> chosen;
  unsigned deepest = 0;
  for (const Access& access : accesses) {
    const unsigned depth = chosen.size() < kMostPrefetches && is_in_one_buffer(kernel, access)
                               ? prefetcher.indirections(access)
                               : 0;
    if (depth != 0) chosen.emplace_back(&access, depth);
    deepest = std::max(deepest, depth);
  }
  // An index must have arrived before the next guess reads it.
  for (const auto& [access, depth] : chosen) prefetcher.emit(*access, deepest - depth + 1);
  prefetcher.skip_small_tables();
}

}  // namespace kernscope::core::emulator
