// The runtime sees where each work-item waits, which shows most misuse of barriers. It cannot see that two
// stand at one barrier in different iterations, or with different flags, or what a CUDA thread did between
// skipping a barrier and ending. Only a barrier that depends on a value that varies pays for these.

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/IteratedDominanceFrontier.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include <bit>

#include "emulator/compiler/passes/common/value_flow.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

using Blocks = llvm::SmallPtrSet<const llvm::BasicBlock*, 32>;

/// The values that may differ between the work-items of a group. It errs on that side.
llvm::DenseSet<const llvm::Value*> find_varying(const Kernel& kernel, const llvm::LoopInfo& loops) {
  llvm::SetVector<const llvm::Value*> varying;
  varying.insert_range(std::array{kernel.item(), kernel.local_id(0), kernel.local_id(1), kernel.local_id(2)});
  for (const llvm::Instruction& value : llvm::instructions(*kernel.function)) {
    const auto primitive = primitive_of(value);
    const auto* phi = llvm::dyn_cast<llvm::PHINode>(&value);
    const bool is_private =
        primitive == Primitive::Object &&
        kernel.tables.objects[constant_operand(llvm::cast<llvm::CallInst>(value), 0)].space == Space::Private;
    if (value.isAtomic() || value.isVolatile() || is_private || primitive == Primitive::WarpOp ||
        primitive == Primitive::GroupOp || primitive == Primitive::Service ||
        (phi != nullptr && !loops.isLoopHeader(phi->getParent()) && phi->hasConstantValue() == nullptr))
      varying.insert(&value);
  }
  for (std::size_t next = 0; next < varying.size(); ++next) {
    varying.insert_range(varying[next]->users());
    // Work-items that leave a loop at different times leave its counters at different values.
    const auto* branch = llvm::dyn_cast<llvm::Instruction>(varying[next]);
    const llvm::Loop* loop =
        branch != nullptr && branch->isTerminator() ? loops.getLoopFor(branch->getParent()) : nullptr;
    if (loop != nullptr && loop->isLoopExiting(branch->getParent()))
      varying.insert_range(llvm::make_pointer_range(loop->getHeader()->phis()));
  }
  return {varying.begin(), varying.end()};
}

/// Whether others could see what it does, were its memory shared.
bool is_work(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::StoreInst, llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst, llvm::MemIntrinsic>(
      instruction);
}

class BarrierFollower {
 public:
  explicit BarrierFollower(Kernel& kernel)
      : kernel_(kernel),
        dominators_(*kernel.function),
        post_dominators_(*kernel.function),
        loops_(dominators_),
        varying_(find_varying(kernel, loops_)) {}

  void follow(llvm::CallInst& barrier) {
    const bool is_aligned = barrier.arg_size() <= 2 || constant_operand(barrier, 2) != 0;
    if (!is_aligned || !dominators_.isReachableFromEntry(barrier.getParent())) return;
    const auto deciders = varying_deciders(*barrier.getParent());
    Builder builder(&barrier);
    const bool may_be_skipped = is_cuda() && !deciders.empty();
    llvm::SmallVector<llvm::Value*> operands{
        barrier.getArgOperand(0), barrier.getArgOperand(1), builder.getTrue(),
        builder.getInt32(may_be_skipped ? note_work_beyond(barrier) : 0)};
    if (may_miss_iterations(*barrier.getParent(), deciders)) {
      operands.push_back(iterations_of(loops_.getLoopFor(barrier.getParent())));
    } else if (varying_.contains(barrier.getArgOperand(0))) {
      operands.push_back(builder.getInt32(0));
    }
    call_primitive(builder, Primitive::Barrier, operands)->copyMetadata(barrier);
    barrier.eraseFromParent();
  }

  void mark_work() {
    for (llvm::BasicBlock& block : *kernel_.function) {
      if (const std::uint32_t barriers = left_behind_.lookup(&block)) {
        Builder builder(
            &*llvm::find_if(block, [&](const llvm::Instruction& at) { return is_shared_work(at); }));
        call_primitive(builder, Primitive::Skipped, {builder.getInt32(barriers)});
      }
    }
  }

 private:
  [[nodiscard]] bool is_cuda() const { return kernel_.signature.api == Api::Cuda; }

  /// The branches that decide whether a work-item gets to the block, and that not all may take alike.
  llvm::SmallVector<llvm::BasicBlock*> varying_deciders(llvm::BasicBlock& block) {
    const llvm::SmallPtrSet<llvm::BasicBlock*, 1> start{&block};
    llvm::ReverseIDFCalculator frontier(post_dominators_);
    frontier.setDefiningBlocks(start);
    llvm::SmallVector<llvm::BasicBlock*> deciders;
    frontier.calculate(deciders);
    llvm::erase_if(deciders,
                   [&](const llvm::BasicBlock* at) { return !varying_.contains(at->getTerminator()); });
    return deciders;
  }

  [[nodiscard]] bool may_miss_iterations(const llvm::BasicBlock& block,
                                         llvm::ArrayRef<llvm::BasicBlock*> deciders) const {
    bool may_miss = false;
    for (const llvm::Loop* loop = loops_.getLoopFor(&block); loop != nullptr; loop = loop->getParentLoop()) {
      llvm::SmallVector<llvm::BasicBlock*> latches;
      loop->getLoopLatches(latches);
      // PTX does not say whether that is one loop, or an inner one that starts where the outer does.
      if (is_cuda() && latches.size() > 1) return false;
      may_miss |= llvm::any_of(deciders, [&](const llvm::BasicBlock* at) { return loop->contains(at); }) &&
                  llvm::any_of(latches, [&](const llvm::BasicBlock* at) {
                    return !dominators_.dominates(&block, at);
                  });
    }
    return may_miss;
  }

  /// A hash of how often a work-item has gone round the loop and those around it.
  llvm::Value* iterations_of(const llvm::Loop* loop) {
    Builder builder(kernel_.module->getContext());
    if (loop == nullptr) return builder.getInt32(0);
    if (llvm::Value* known = iterations_.lookup(loop)) return known;
    llvm::Value* outer = iterations_of(loop->getParentLoop());
    llvm::BasicBlock* header = loop->getHeader();
    llvm::PHINode* count = Builder(&header->front()).CreatePHI(builder.getInt32Ty(), 2);
    for (llvm::BasicBlock* from : llvm::predecessors(header)) {
      builder.SetInsertPoint(from->getTerminator());
      llvm::Value* incoming =
          count->getBasicBlockIndex(from) >= 0 ? count->getIncomingValueForBlock(from) : nullptr;
      if (incoming == nullptr && !dominators_.isReachableFromEntry(from)) incoming = builder.getInt32(0);
      if (incoming == nullptr) {
        incoming = loop->contains(from) ? builder.CreateAdd(count, builder.getInt32(1))
                                        : builder.CreateMul(outer, builder.getInt32(0x9e3779b1));
      }
      count->addIncoming(incoming, from);
    }
    return iterations_[loop] = count;
  }

  [[nodiscard]] bool is_shared_work(const llvm::Instruction& instruction) const {
    return is_work(instruction) &&
           !must_be_in(Space::Private, kernel_,
                       instruction.getOperand(llvm::isa<llvm::StoreInst>(instruction) ? 1 : 0));
  }

  /// Work that follows the barrier, and from which there is no way back to it. What a thread does on a path
  /// of its own, before an early return, is not among that. Returns the barrier's bit, if there is any.
  std::uint32_t note_work_beyond(const llvm::CallInst& barrier) {
    const llvm::BasicBlock* home = barrier.getParent();
    const Blocks before(llvm::from_range, llvm::inverse_depth_first(home));
    const std::uint32_t bit = std::rotl(1U, barriers_with_bits_);
    bool has_work = false;
    for (const llvm::BasicBlock* block : llvm::depth_first(home)) {
      if (before.contains(block) || llvm::none_of(*block, [&](const auto& at) { return is_shared_work(at); }))
        continue;
      left_behind_[block] |= bit;
      has_work = true;
    }
    barriers_with_bits_ += has_work ? 1 : 0;
    return has_work ? bit : 0;
  }

  Kernel& kernel_;
  llvm::DominatorTree dominators_;
  llvm::PostDominatorTree post_dominators_;
  llvm::LoopInfo loops_;
  llvm::DenseSet<const llvm::Value*> varying_;
  llvm::DenseMap<const llvm::Loop*, llvm::Value*> iterations_;
  llvm::DenseMap<const llvm::BasicBlock*, std::uint32_t> left_behind_;
  int barriers_with_bits_ = 0;
};

}  // namespace

void follow_barriers(Kernel& kernel) {
  const auto barriers = calls_to(Primitive::Barrier, *kernel.function);
  if (barriers.empty()) return;
  BarrierFollower follower(kernel);
  for (llvm::CallInst* barrier : barriers) follower.follow(*barrier);
  follower.mark_work();
}

}  // namespace kernscope::core::emulator
