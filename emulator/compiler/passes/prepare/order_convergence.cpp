// Any lanes may be active together, but programs are written for a GPU's habits: lanes that diverge join
// again as soon as they can, and do not run ahead into a loop's next iteration.

#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/DomTreeUpdater.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/passes/common/value_flow.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"

namespace kernscope::core::emulator {
namespace {

/// Older code counts on a warp's lockstep there. That is a race, but a program that gets a GPU's values from
/// it goes on to show its other faults.
void keep_lockstep(Kernel& kernel) {
  for (llvm::Instruction* access : find_all(*kernel.function, std::mem_fn(&llvm::Instruction::isVolatile))) {
    const llvm::Value* pointer = llvm::getLoadStorePointerOperand(access);
    if (pointer == nullptr || !must_be_in(Space::Local, kernel, pointer)) continue;
    Builder builder(access);
    call_primitive(builder, Primitive::WarpOp,
                   {operand(builder, WarpOp::ActiveMask), builder.getInt32(0), builder.getInt32(0)},
                   llvm::ArrayType::get(builder.getInt32Ty(), 1));
  }
}

void wait_at_back_edges(llvm::ArrayRef<llvm::CallInst*> calls, llvm::DominatorTree& dominators,
                        llvm::LoopInfo& loops) {
  llvm::SetVector<llvm::Loop*> around;
  for (const llvm::CallInst* op : calls) {
    for (llvm::Loop* loop = loops.getLoopFor(op->getParent()); loop != nullptr; loop = loop->getParentLoop())
      around.insert(loop);
  }
  for (const llvm::Loop* loop : around) {
    llvm::SmallVector<llvm::BasicBlock*> latches;
    loop->getLoopLatches(latches);
    llvm::DomTreeUpdater updater(dominators, llvm::DomTreeUpdater::UpdateStrategy::Eager);
    llvm::BasicBlock* edge = llvm::SplitBlockPredecessors(loop->getHeader(), latches, "", &updater, &loops);
    llvm::Instruction* wait = calls.front()->clone();
    wait->insertBefore(edge->getTerminator()->getIterator());
    wait->setDebugLoc(latches.front()->getTerminator()->getDebugLoc());
  }
}

/// A post-order in which what follows a loop comes before all of the loop.
std::vector<llvm::BasicBlock*> last_to_first(llvm::Function& function, const llvm::LoopInfo& loops) {
  std::vector<llvm::BasicBlock*> order;
  llvm::SmallPtrSet<const llvm::BasicBlock*, 32> seen{&function.getEntryBlock()};
  for (llvm::SmallVector<llvm::BasicBlock*> path{&function.getEntryBlock()}; !path.empty();) {
    llvm::BasicBlock* next = nullptr;
    for (llvm::BasicBlock* successor : llvm::successors(path.back())) {
      if (!seen.contains(successor) &&
          (next == nullptr || loops.getLoopDepth(successor) < loops.getLoopDepth(next)))
        next = successor;
    }
    if (next == nullptr) {
      order.push_back(path.pop_back_val());
    } else {
      seen.insert(next);
      path.push_back(next);
    }
  }
  return order;
}

}  // namespace

void order_convergence(Kernel& kernel) {
  keep_lockstep(kernel);
  const auto calls = calls_to(Primitive::WarpOp, WarpOp::ActiveMask, *kernel.function);
  if (calls.empty()) return;
  llvm::DominatorTree dominators(*kernel.function);
  llvm::LoopInfo loops(dominators);
  wait_at_back_edges(calls, dominators, loops);
  std::uint32_t rank = 0;
  const std::vector<llvm::BasicBlock*> order = last_to_first(*kernel.function, loops);
  for (llvm::BasicBlock* block : llvm::reverse(order)) {
    for (llvm::Instruction& instruction : *block) {
      if (primitive_of(instruction) == Primitive::WarpOp &&
          enum_operand<WarpOp>(llvm::cast<llvm::CallInst>(instruction), 0) == WarpOp::ActiveMask) {
        instruction.setOperand(1, kernel.setup().getInt32(rank++));
      }
    }
  }
}

}  // namespace kernscope::core::emulator
