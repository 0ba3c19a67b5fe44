// Work-items take turns on one thread, so one that waits for another in a loop must step aside, and any loop
// that may not end must look at the cancel flag. Short counted loops get neither, and so can be unrolled.

#include <llvm/Analysis/CFG.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/ir/evolution.hpp"
#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/prepare/polls.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxUnpolledTrips = 1 << 14;

/// Whether the block reads something that another work-item may be about to change.
bool watches_memory(const llvm::BasicBlock& block) {
  return llvm::any_of(block, [](const llvm::Instruction& instruction) {
    return (instruction.isAtomic() || instruction.isVolatile()) && !instruction.use_empty();
  });
}

bool stores(const llvm::BasicBlock& block) {
  return llvm::any_of(
      block, [](const llvm::Instruction& instruction) { return llvm::isa<llvm::StoreInst>(instruction); });
}

/// Unlike one that draws tickets, it is repeated only while it has to wait.
bool only_waits(const llvm::Instruction* poll) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(poll);
  if (update == nullptr) return true;
  const auto* operand = llvm::dyn_cast<llvm::Constant>(update->getValOperand());
  return operand != nullptr && operand->isNullValue();
}

struct Marker {
  Primitive primitive;
  std::uint32_t cost = 1;  ///< Of a Spin.
};

class LoopClassifier {
 public:
  explicit LoopClassifier(llvm::Function& function) : function_(function), known_(function) {}

  /// The loop of a back edge; null if `goto` gave the cycle more than one entry.
  [[nodiscard]] const llvm::Loop* loop_of(const llvm::BasicBlock* latch,
                                          const llvm::BasicBlock* header) const {
    return known_.dominators.dominates(header, latch) ? known_.loops.getLoopFor(header) : nullptr;
  }

  std::optional<Marker> marker_for(const llvm::Loop* loop) {
    if (loop == nullptr)
      return Marker{llvm::any_of(function_, watches_memory) ? Primitive::Spin : Primitive::Poll};
    const Ending ending = ending_of(*loop);
    const auto blocks = llvm::make_pointee_range(loop->blocks());
    if (ending.depends_on_path || ending.reads_memory) {
      const auto own_polls = polls_in(*loop);
      polls.append(own_polls);
      // Going round such a loop again is seldom of use, and the race checks have to follow each poll.
      if (!own_polls.empty() && loop->isInnermost() && llvm::all_of(own_polls, only_waits))
        return Marker{Primitive::Spin, kSpinBudget / 2};
      if (!own_polls.empty() || llvm::any_of(blocks, watches_memory)) return Marker{Primitive::Spin};
    }
    // `while (!flag)` on plain memory is a race, which can be shown only if the writer gets its turn.
    if (ending.reads_memory && !ending.counts && llvm::none_of(blocks, stores))
      return Marker{Primitive::Spin};
    return trips(*loop) > kMaxUnpolledTrips ? std::optional(Marker{Primitive::Poll}) : std::nullopt;
  }

  llvm::SmallVector<llvm::Instruction*> polls;  ///< Of the loops so far.

 private:
  /// A bound on the iterations of the loop and those inside it, saturating just above the limit.
  std::uint64_t trips(const llvm::Loop& loop) {
    std::uint64_t inner = 1;
    for (const llvm::Loop* child : loop) inner += trips(*child);
    const std::uint64_t own =
        inner > kMaxUnpolledTrips ? 0 : known_.scalars.getSmallConstantMaxTripCount(&loop);
    return own == 0 ? kMaxUnpolledTrips + 1 : std::min(own * inner, kMaxUnpolledTrips + 1);
  }

  /// What decides when a loop ends.
  struct Ending {
    bool counts = false;
    bool reads_memory = false;
    bool depends_on_path = false;
  };

  [[nodiscard]] Ending ending_of(const llvm::Loop& loop) const {
    llvm::SmallVector<llvm::BasicBlock*> exits;
    loop.getExitingBlocks(exits);
    const llvm::BasicBlock* latch = loop.getLoopLatch();
    Ending ending{.depends_on_path = exits.empty()};
    llvm::SetVector<const llvm::Instruction*> slice;
    for (const llvm::BasicBlock* exit : exits) {
      ending.depends_on_path |= latch == nullptr || !known_.dominators.dominates(exit, latch);
      slice.insert(exit->getTerminator());
    }
    for (std::size_t next = 0; next < slice.size();) {
      const llvm::Instruction* instruction = slice[next++];
      if (llvm::isa<llvm::PHINode>(instruction))
        (instruction->getParent() == loop.getHeader() ? ending.counts : ending.depends_on_path) = true;
      ending.reads_memory |= llvm::isa<llvm::LoadInst>(instruction) || instruction->isAtomic() ||
                             primitive_of(*instruction) == Primitive::GroupOp ||
                             primitive_of(*instruction) == Primitive::WarpOp;
      for (const llvm::Value* operand : instruction->operand_values()) {
        const auto* source = llvm::dyn_cast<llvm::Instruction>(operand);
        if (source != nullptr && loop.contains(source)) slice.insert(source);
      }
    }
    return ending;
  }

  llvm::Function& function_;
  Evolution known_;
};

struct Mark {
  llvm::BasicBlock* latch;
  llvm::BasicBlock* header;
  Marker marker;
  llvm::DebugLoc location;
};

std::vector<Mark> plan_marks(llvm::Function& function) {
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> edges;
  llvm::FindFunctionBackedges(function, edges);
  if (edges.empty()) return {};
  LoopClassifier classifier(function);
  std::vector<Mark> marks;
  for (const auto& [latch, header] :
       llvm::SetVector<decltype(edges)::value_type>(edges.begin(), edges.end())) {
    const llvm::Loop* loop = classifier.loop_of(latch, header);
    if (const auto marker = classifier.marker_for(loop)) {
      const bool has_keyword = loop != nullptr && loop->getLoopID() != nullptr;
      marks.push_back({const_cast<llvm::BasicBlock*>(latch), const_cast<llvm::BasicBlock*>(header), *marker,
                       has_keyword ? loop->getStartLoc().get() : nearest_location(*latch->getTerminator())});
    }
  }
  mark_polls(function, classifier.polls);
  return marks;
}

}  // namespace

void mark_loops(Kernel& kernel) {
  for (const Mark& mark : plan_marks(*kernel.function)) {
    llvm::BasicBlock* edge = mark.latch;
    if (edge->getSingleSuccessor() == nullptr)
      edge = llvm::SplitBlockPredecessors(mark.header, {mark.latch}, "");
    Builder builder(edge->getTerminator());
    builder.SetCurrentDebugLocation(mark.location);
    llvm::SmallVector<llvm::Value*, 1> operands;
    if (mark.marker.primitive == Primitive::Spin) operands.push_back(builder.getInt32(mark.marker.cost));
    call_primitive(builder, mark.marker.primitive, operands);
  }
  // Loop metadata can promise that the loop ends, which the optimiser would believe.
  for (llvm::BasicBlock& block : *kernel.function)
    block.getTerminator()->setMetadata(llvm::LLVMContext::MD_loop, nullptr);
}

}  // namespace kernscope::core::emulator
