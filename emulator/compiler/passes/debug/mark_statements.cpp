// The front end has marked the code of each source location. A mark becomes a suspension point where the line
// changes, where a call returns, and where an access follows a change on the same line, so that the state
// before a step's first faulty access is the state at its start. Further points follow each barrier or warp
// collective and cut each loop, so that a work-item never runs far in one go.

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/debug/debug.hpp"

namespace kernscope::core::emulator {
namespace {

bool in_same_call(const llvm::DILocation& a, const llvm::DILocation& b) {
  return a.getInlinedAt() == b.getInlinedAt() &&
         a.getScope()->getSubprogram() == b.getScope()->getSubprogram();
}

bool on_same_line(const llvm::DILocation& a, const llvm::DILocation& b) {
  return a.getLine() == b.getLine() && a.getFile() == b.getFile();
}

/// `from` is null at the start of the kernel or of a recursive call.
std::optional<Arrival> arrival(const llvm::DILocation* from, const llvm::DILocation& to) {
  for (const llvm::DILocation* frame = from; frame != nullptr; frame = frame->getInlinedAt()) {
    if (!in_same_call(*frame, to)) continue;
    if (!on_same_line(*frame, to)) break;
    return frame == from ? std::nullopt : std::optional(Arrival::Return);
  }
  return Arrival::NewLine;
}

bool waits(const llvm::Instruction& instruction) {
  const auto primitive = primitive_of(instruction);
  return primitive == Primitive::Barrier || primitive == Primitive::GroupOp || primitive == Primitive::WarpOp;
}

bool is_variable(const llvm::Value* pointer) {
  return llvm::isa<llvm::AllocaInst>(pointer->stripInBoundsConstantOffsets());
}

bool may_fault(const llvm::Instruction& instruction) {
  if (instruction.isAtomic() || llvm::isa<llvm::MemIntrinsic>(instruction)) return true;
  const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&instruction);
  return pointer != nullptr && !is_variable(pointer);
}

bool changes_state(const llvm::Instruction& instruction) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction))
    return !llvm::isa<llvm::AllocaInst>(store->getPointerOperand());
  return primitive_of(instruction) == Primitive::Assign || instruction.isAtomic() ||
         llvm::isa<llvm::MemIntrinsic>(instruction);
}

/// The next mark, if nothing that the user could see happens on the way to it.
const llvm::Instruction* next_mark(const llvm::Instruction& after) {
  llvm::SmallPtrSet<const llvm::BasicBlock*, 4> entered;
  for (const llvm::Instruction* next = after.getNextNode(); next != nullptr;) {
    const auto primitive = primitive_of(*next);
    if (primitive == Primitive::Statement) return next;
    const llvm::BasicBlock* target =
        llvm::isa<llvm::BranchInst>(next) ? next->getParent()->getSingleSuccessor() : nullptr;
    if (target != nullptr && entered.insert(target).second) {
      next = &target->front();
    } else {
      next = primitive == Primitive::Forget || primitive == Primitive::InScope ||
                     llvm::isa<llvm::LifetimeIntrinsic>(next)
                 ? next->getNextNode()
                 : nullptr;
    }
  }
  return nullptr;
}

class StatementMarker {
 public:
  explicit StatementMarker(llvm::Function& function) : function_(function) {}

  void run() {
    for (llvm::BasicBlock& block : function_) find_last_location(block);
    for (llvm::BasicBlock& block : function_) choose_line_stops(block);
    const llvm::DominatorTree dominators(function_);
    const llvm::LoopInfo loops(dominators);
    const auto outermost_first = loops.getLoopsInPreorder();
    for (const llvm::Loop* loop : llvm::reverse(outermost_first)) stop_in_one_line_loop(*loop);
    for (llvm::BasicBlock& block : function_) stop_after_waits(block);
    for (llvm::BasicBlock& block : function_) stop_within_lines(block);
    cut_cycles();
    for (llvm::CallInst* mark : calls_to(Primitive::Statement, function_)) {
      Builder builder(mark);
      if (const auto chosen = suspensions_.find(mark); chosen != suspensions_.end())
        call_primitive(builder, Primitive::Statement, {operand(builder, chosen->second)});
      mark->eraseFromParent();
    }
  }

 private:
  using Locations = llvm::SmallSetVector<const llvm::DILocation*, 4>;

  void find_last_location(const llvm::BasicBlock& block) {
    for (const llvm::Instruction& instruction : block) {
      const auto primitive = primitive_of(instruction);
      if (primitive == Primitive::Statement) last_location_[&block] = instruction.getDebugLoc();
      if (primitive == Primitive::Descend) last_location_[&block] = nullptr;
    }
  }

  /// Where a work-item may have been last, when it comes to the block.
  [[nodiscard]] Locations locations_before(const llvm::BasicBlock& block) const {
    Locations found;
    if (block.isEntryBlock()) found.insert(nullptr);
    llvm::SmallSetVector<const llvm::BasicBlock*, 8> earlier(llvm::pred_begin(&block),
                                                             llvm::pred_end(&block));
    for (std::size_t next = 0; next < earlier.size();) {
      const llvm::BasicBlock* before = earlier[next++];
      if (last_location_.contains(before) || before->isEntryBlock()) {
        found.insert(last_location_.lookup(before));
      } else {
        earlier.insert_range(llvm::predecessors(before));
      }
    }
    return found;
  }

  void choose_line_stops(llvm::BasicBlock& block) {
    if (!last_location_.contains(&block)) return;
    Locations previous = locations_before(block);
    llvm::SmallVector<const llvm::DILocation*> lines_begun;
    bool has_returned = false;
    for (llvm::Instruction& instruction : block) {
      has_returned |= primitive_of(instruction) == Primitive::Ascend;
      if (primitive_of(instruction) != Primitive::Statement) continue;
      const llvm::DILocation* here = instruction.getDebugLoc();
      std::optional<Arrival> how;
      for (const llvm::DILocation* from : previous) {
        if (const auto way = arrival(from, *here); way && how != Arrival::NewLine) how = way;
      }
      // A statement of several lines goes back and forth between them.
      const auto is_here = [&](const llvm::DILocation* begun) { return !arrival(begun, *here); };
      if (how == Arrival::NewLine && llvm::any_of(lines_begun, is_here)) how = Arrival::WithinLine;
      if (std::exchange(has_returned, false)) how = Arrival::Return;
      if (llvm::cast<llvm::CallInst>(instruction).arg_size() != 0) how = Arrival::NewLine;
      if (how) suspensions_[&instruction] = *how;
      if (how == Arrival::NewLine) lines_begun.push_back(here);
      previous.clear();
      previous.insert(here);
    }
  }

  /// Each of its iterations counts as a new line.
  void stop_in_one_line_loop(const llvm::Loop& loop) {
    const llvm::Instruction* first = nullptr;
    for (const llvm::BasicBlock* block : loop.blocks()) {
      for (const llvm::Instruction& instruction : *block) {
        if (suspensions_.lookup(&instruction) != Arrival::WithinLine) return;
        if (first == nullptr && primitive_of(instruction) == Primitive::Statement) first = &instruction;
      }
    }
    if (first != nullptr) suspensions_[first] = Arrival::NewLine;
  }

  void add_suspension(llvm::Instruction& before, const llvm::DILocation* location) {
    Builder builder(&before);
    builder.SetCurrentDebugLocation(location);
    suspensions_[call_primitive(builder, Primitive::Statement)] = Arrival::WithinLine;
  }

  void stop_after_waits(llvm::BasicBlock& block) {
    for (llvm::Instruction& instruction : block) {
      if (!waits(instruction)) continue;
      if (const llvm::Instruction* mark = next_mark(instruction)) {
        suspensions_.try_emplace(mark, Arrival::WithinLine);
      } else {
        add_suspension(*instruction.getNextNode(), nearest_location(instruction));
      }
    }
  }

  void stop_within_lines(llvm::BasicBlock& block) {
    const llvm::Instruction* mark_after_change = nullptr;
    const llvm::DILocation* changed_at = nullptr;
    for (llvm::Instruction& instruction : block) {
      const bool is_mark = primitive_of(instruction) == Primitive::Statement;

      if (suspensions_.contains(&instruction)) {
        changed_at = nullptr;
        mark_after_change = nullptr;
      } else if (is_mark && changed_at != nullptr && instruction.getDebugLoc().get() != changed_at) {
        mark_after_change = &instruction;
      } else if (mark_after_change != nullptr && may_fault(instruction)) {
        suspensions_[std::exchange(mark_after_change, nullptr)] = Arrival::WithinLine;
        changed_at = nullptr;
      }
      if (changed_at == nullptr && changes_state(instruction)) changed_at = nearest_location(instruction);
    }
  }

  /// A depth-first search through the blocks that have no suspension; a back edge closes a cycle of them.
  void cut_cycles() {
    enum class Visit : std::uint8_t { New, Open, Done };
    llvm::DenseMap<const llvm::BasicBlock*, Visit> visits;
    for (const auto& [suspension, how] : suspensions_) visits[suspension->getParent()] = Visit::Done;
    for (llvm::BasicBlock& root : function_) {
      if (visits.lookup(&root) != Visit::New) continue;
      for (llvm::SmallVector<llvm::BasicBlock*> path{&root}; !path.empty();) {
        llvm::BasicBlock* block = path.back();
        visits[block] = Visit::Open;
        const auto successors = llvm::successors(block);
        const auto find = [&](Visit visit) {
          return llvm::find_if(successors,
                               [&](const llvm::BasicBlock* next) { return visits.lookup(next) == visit; });
        };
        if (const auto fresh = find(Visit::New); fresh != successors.end()) {
          path.push_back(*fresh);
          continue;
        }
        if (find(Visit::Open) != successors.end())
          add_suspension(*block->getTerminator(), nearest_location(*block->getTerminator()));
        visits[path.pop_back_val()] = Visit::Done;
      }
    }
  }

  llvm::Function& function_;
  llvm::DenseMap<const llvm::BasicBlock*, const llvm::DILocation*> last_location_;
  llvm::DenseMap<const llvm::Instruction*, Arrival> suspensions_;
};

}  // namespace

void mark_statements(Kernel& kernel) { StatementMarker(*kernel.function).run(); }

}  // namespace kernscope::core::emulator
