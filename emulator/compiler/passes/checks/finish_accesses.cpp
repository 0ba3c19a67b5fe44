#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/LowerAtomic.h>

#include "emulator/compiler/passes/checks/checks.hpp"

namespace kernscope::core::emulator {
namespace {

// A misaligned access is carried out, so the host may assume nothing.

Memory memory_of(Space space) {
  if (space == Space::Global) return Memory::Global;
  return space == Space::Local ? Memory::Local : Memory::Private;
}

class Finisher {
 public:
  Finisher(Kernel& kernel, const Access& access)
      : kernel_(kernel), access_(access), space_(common_space(kernel, access.target.reach)) {}

  void finish() {
    llvm::Instruction& instruction = *access_.instruction;
    if (auto* block = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) {
      finish_block(*block);
    } else if (!instruction.isAtomic() || (space_ && space_ != Space::Global)) {
      make_plain(
          instruction);  // A group runs on one thread at a time, so only global atomics need the host's.
    } else {
      if (access_.misaligned != nullptr) add_plain_twin(instruction);
      if (combiner() != nullptr) {
        retry_until_exchanged(instruction);
      } else if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
        look_before_swapping(*swap);
      }
    }
  }

 private:
  [[nodiscard]] llvm::Function* combiner() const {
    return access_.has_own_operation() ? llvm::cast<llvm::Function>(access_.ordering->getArgOperand(3))
                                       : nullptr;
  }

  llvm::Value* combine(Builder& builder, const llvm::Instruction& update, llvm::Value* old) const {
    return builder.CreateCall(
        combiner(), {old, update.getOperand(1), is_in_global_memory(kernel_, builder, access_.target)});
  }

  void retry_until_exchanged(llvm::Instruction& update) const {
    constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
    llvm::Value* address = update.getOperand(0);
    const llvm::Align alignment(update.getType()->getScalarSizeInBits() / 8);
    Builder builder(&update);
    llvm::LoadInst* first = builder.CreateAlignedLoad(update.getType(), address, alignment);
    first->setAtomic(llvm::AtomicOrdering::Monotonic);
    llvm::BasicBlock* loop = first->getParent()->splitBasicBlock(&update);
    llvm::BasicBlock* done = loop->splitBasicBlock(&update);
    loop->getTerminator()->eraseFromParent();
    builder.SetInsertPoint(loop);
    llvm::PHINode* old = builder.CreatePHI(update.getType(), 2);
    llvm::Value* outcome =
        builder.CreateAtomicCmpXchg(address, old, combine(builder, update, old), alignment, kOrder, kOrder);
    old->addIncoming(first, first->getParent());
    old->addIncoming(builder.CreateExtractValue(outcome, 0), loop);
    builder.CreateCondBr(builder.CreateExtractValue(outcome, 1), done, loop);
    replace_and_erase(update, old);
  }

  /// A swap that fails is only a load, which costs the host far less and lets its later loads begin.
  static void look_before_swapping(llvm::AtomicCmpXchgInst& swap) {
    Builder builder(&swap);
    llvm::LoadInst* old = builder.CreateAlignedLoad(swap.getCompareOperand()->getType(),
                                                    swap.getPointerOperand(), swap.getAlign());
    old->setAtomic(llvm::AtomicOrdering::SequentiallyConsistent);
    llvm::Value* failure = builder.CreateInsertValue(llvm::Constant::getNullValue(swap.getType()), old, 0);
    llvm::Instruction* matches = llvm::SplitBlockAndInsertIfThen(
        builder.CreateICmpEQ(old, swap.getCompareOperand()), swap.getIterator(), false);
    llvm::PHINode* result = Builder(&swap).CreatePHI(swap.getType(), 2);
    swap.replaceAllUsesWith(result);
    swap.moveBefore(matches->getIterator());
    result->addIncoming(failure, old->getParent());
    result->addIncoming(&swap, swap.getParent());
  }

  void relax(llvm::Instruction& access) {
    if (access.hasMetadata(llvm::LLVMContext::MD_invariant_load)) return;
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&access)) {
      load->setAtomic(llvm::AtomicOrdering::NotAtomic);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&access)) {
      store->setAtomic(llvm::AtomicOrdering::NotAtomic);
    } else {
      return;
    }
    llvm::setLoadStoreAlignment(&access, kUnaligned);
    if (space_) in(memory_of(*space_), &access);
  }

  void make_plain(llvm::Instruction& instruction) {
    const llvm::Instruction* end = instruction.getNextNode();
    llvm::Instruction* before = instruction.getPrevNode();
    llvm::BasicBlock* block = instruction.getParent();
    if (combiner() != nullptr) {
      Builder builder(&instruction);
      llvm::Value* old = builder.CreateLoad(instruction.getType(), instruction.getOperand(0));
      builder.CreateStore(combine(builder, instruction, old), instruction.getOperand(0));
      replace_and_erase(instruction, old);
    } else if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&instruction)) {
      llvm::lowerAtomicRMWInst(update);
    } else if (auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&instruction)) {
      llvm::lowerAtomicCmpXchgInst(swap);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
               store != nullptr && components_of(*store) != 0) {
      store_components(*store);
    }
    for (auto* made = before != nullptr ? before->getNextNode() : &block->front(); made != end;
         made = made->getNextNode()) {
      relax(*made);
    }
  }

  static void store_components(llvm::StoreInst& store) {
    Builder builder(&store);
    llvm::Value* vector = store.getValueOperand();
    for (unsigned component = 0; component < component_count(vector->getType()); ++component) {
      if ((components_of(store) >> component & 1) == 0) continue;
      llvm::Value* address = builder.CreateConstGEP1_32(vector->getType()->getScalarType(),
                                                        store.getPointerOperand(), component);
      builder.CreateStore(builder.CreateExtractElement(vector, component), address, store.isVolatile());
    }
    store.eraseFromParent();
  }

  /// The host's atomics can fault on a misaligned address.
  void add_plain_twin(llvm::Instruction& atomic) {
    llvm::Instruction* plain_end = nullptr;
    llvm::Instruction* atomic_end = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(access_.misaligned, atomic.getIterator(), &plain_end, &atomic_end,
                                        llvm::MDBuilder(atomic.getContext()).createUnlikelyBranchWeights());
    llvm::Instruction* twin = atomic.clone();
    twin->insertBefore(plain_end->getIterator());
    if (!atomic.use_empty()) {
      llvm::PHINode* result = Builder(&atomic).CreatePHI(atomic.getType(), 2);
      atomic.replaceAllUsesWith(result);
      result->addIncoming(twin, plain_end->getParent());
      result->addIncoming(&atomic, atomic_end->getParent());
    }
    atomic.moveBefore(atomic_end->getIterator());
    make_plain(*twin);
  }

  static void finish_block(llvm::MemIntrinsic& block) {
    Builder builder(&block);
    if (auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&block)) {
      // `a[i] = a[j]` may overlap.
      builder.CreateMemMove(copy->getRawDest(), kUnaligned, copy->getRawSource(), kUnaligned,
                            copy->getLength());
    } else {
      builder.CreateMemSet(block.getRawDest(), block.getArgOperand(1), block.getLength(), kUnaligned);
    }
    block.eraseFromParent();
  }

  Kernel& kernel_;
  const Access& access_;
  std::optional<Space> space_;
};

}  // namespace

void finish_accesses(Kernel& kernel, const std::vector<Access>& accesses) {
  const llvm::Instruction* finished = nullptr;
  for (const Access& access : accesses) {
    // A copy appears twice.
    if (std::exchange(finished, access.instruction) != access.instruction) Finisher(kernel, access).finish();
  }
}

}  // namespace kernscope::core::emulator
