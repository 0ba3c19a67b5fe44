#include "emulator/compiler/passes/regions/warp_shortcuts.hpp"

#include <llvm/ADT/DepthFirstIterator.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/compiler/simd/marks.hpp"

namespace kernscope::core::emulator {
namespace {

/// Narrower vectors have no instruction that permutes them.
constexpr unsigned kFewestHostLanes = 8;

llvm::SmallVector<llvm::CallInst*> collectives_of(const Kernel& kernel) {
  if (kernel.signature.api != Api::Cuda || kernel.specialisation.host_lanes < kFewestHostLanes) return {};
  auto calls = calls_to(Primitive::WarpOp, *kernel.function);
  llvm::erase_if(
      calls, [](const llvm::CallInst* call) { return !may_have_shortcut(enum_operand<WarpOp>(*call, 0)); });
  if (!calls.empty() && !kernel.size.ask(SizeTest::WidthIsMultipleOf, kWarpSize)) return {};
  return calls;
}

class Shortcut {
 public:
  Shortcut(Kernel& kernel, llvm::CallInst& call, const RaceChecks& races)
      : kernel_(kernel), call_(call), races_(races), builder_(&call) {}

  void add() {
    const auto given = definedness_words<llvm::StoreInst>(
        llvm::make_range(std::next(call_.getReverseIterator()), call_.getParent()->rend()));
    const auto taken = definedness_words<llvm::LoadInst>(
        llvm::make_range(std::next(call_.getIterator()), call_.getParent()->end()));
    llvm::Instruction* shortcut = nullptr;
    llvm::Instruction* suspension = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(is_usual(given), call_.getIterator(), &shortcut, &suspension,
                                        llvm::MDBuilder(call_.getContext()).createLikelyBranchWeights());
    llvm::BasicBlock* join = call_.getParent();
    const auto merge = [&](llvm::Instruction& value, llvm::Value* instead) {
      llvm::PHINode* phi = Builder(join, join->begin()).CreatePHI(value.getType(), 2);
      value.replaceAllUsesWith(phi);
      value.moveBefore(suspension->getIterator());
      phi->addIncoming(&value, suspension->getParent());
      phi->addIncoming(instead, shortcut->getParent());
    };
    for (llvm::StoreInst* store : given) store->moveBefore(suspension->getIterator());
    builder_.SetInsertPoint(shortcut);
    merge(call_, result());
    for (llvm::LoadInst* load : taken) {
      move_up(load->getPointerOperand(), *join, *suspension);
      merge(*load, builder_.getInt32(0));
    }
  }

 private:
  [[nodiscard]] WarpOp op() const { return enum_operand<WarpOp>(call_, 0); }

  /// They stand next to their collective.
  template <class Access, class Range>
  llvm::SmallVector<Access*> definedness_words(const Range& beside) const {
    llvm::SmallVector<Access*> words;
    for (llvm::Instruction& instruction : beside) {
      if (primitive_of(instruction) == Primitive::WarpOp) break;
      if (llvm::isa<Access>(instruction) && kernel_.is_in(Memory::WarpWords, instruction))
        words.push_back(llvm::cast<Access>(&instruction));
    }
    return words;
  }

  static void move_up(llvm::Value* address, const llvm::BasicBlock& from, llvm::Instruction& before) {
    auto* step = llvm::dyn_cast<llvm::Instruction>(address);
    if (step == nullptr || step->getParent() != &from) return;
    for (llvm::Value* operand : step->operand_values()) move_up(operand, from, before);
    step->moveBefore(before.getIterator());
  }

  llvm::Value* is_usual(llvm::ArrayRef<llvm::StoreInst*> given) {
    llvm::Value* unusual = op() == WarpOp::ActiveMask ? builder_.getInt32(0)
                                                      : builder_.CreateNot(call_.getArgOperand(kWarpMask));
    for (llvm::StoreInst* store : given) unusual = builder_.CreateOr(store->getValueOperand(), unusual);
    // Vector clocks have to hear of every collective.
    if (races_.mode != RaceMode::Off)
      unusual = builder_.CreateOr(kernel_.state(offsetof(GroupState, ordered_domains), unusual->getType()),
                                  unusual);
    return simd::call_mark(builder_, simd::Mark::WholeWarp, {builder_.CreateIsNull(unusual)},
                           builder_.getInt1Ty());
  }

  void begin_warp_epoch() {
    constexpr llvm::StringLiteral kName = "warp.epoch";
    llvm::Function* joint = kernel_.module->getFunction(kName);
    if (joint == nullptr) {
      joint = llvm::Function::Create(
          llvm::FunctionType::get(builder_.getVoidTy(), {builder_.getPtrTy(), builder_.getInt32Ty()}, false),
          llvm::Function::InternalLinkage, kName, *kernel_.module);
      joint->setDoesNotThrow();
      simd::mark_joint(*joint);
      Builder body(llvm::BasicBlock::Create(joint->getContext(), "", joint));
      call_runtime(body, calls::sync_whole_warp, joint->getArg(0), joint->getArg(1));
      body.CreateRetVoid();
    }
    builder_.CreateCall(joint, {kernel_.group_state(), mark(simd::Mark::FirstLane, {kernel_.item()})});
  }

  llvm::Value* mark(simd::Mark which, llvm::ArrayRef<llvm::Value*> operands) {
    return simd::call_mark(builder_, which, operands, builder_.getInt32Ty());
  }

  llvm::SmallVector<llvm::Value*, 2> words() {
    const auto word = [&](unsigned index) { return call_.getArgOperand(kFirstWarpWord + index); };
    llvm::Value* all = builder_.getInt32(kWholeWarp);
    switch (op()) {
      case WarpOp::ActiveMask: return {all};
      case WarpOp::Ballot: return {mark(simd::Mark::Ballot, {builder_.CreateIsNotNull(word(0))}), all};
      case WarpOp::Reduce: return {mark(simd::Mark::Reduce, {word(0), call_.getArgOperand(1)})};
      case WarpOp::Shuffle:
        return {mark(simd::Mark::Shuffle, {word(0), builder_.CreateAnd(word(1), kWarpSize - 1),
                                           builder_.getInt32(kernel_.specialisation.host_lanes)})};
      default: break;
    }
    if (races_.has_warp_epochs) begin_warp_epoch();
    return {};
  }

  llvm::Value* result() {
    llvm::Value* array = llvm::Constant::getNullValue(call_.getType());
    for (const auto [index, word] : llvm::enumerate(words()))
      array = builder_.CreateInsertValue(array, word, index);
    return array;
  }

  Kernel& kernel_;
  llvm::CallInst& call_;
  const RaceChecks& races_;
  Builder builder_;
};

}  // namespace

bool gains_from_whole_warps(const Kernel& kernel) { return !collectives_of(kernel).empty(); }

void add_warp_shortcuts(Kernel& kernel, const RaceChecks& races) {
  const auto calls = collectives_of(kernel);
  // Splitting a block moves what follows the split, so the last goes first.
  for (llvm::CallInst* call : llvm::reverse(calls)) Shortcut(kernel, *call, races).add();
}

llvm::BasicBlock* way_without_shortcut(const llvm::BasicBlock& block) {
  const auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  return branch != nullptr && branch->isConditional() &&
                 simd::mark_of(*branch->getCondition()) == simd::Mark::WholeWarp
             ? branch->getSuccessor(1)
             : nullptr;
}

llvm::SmallVector<llvm::BasicBlock*> blocks_from(llvm::BasicBlock* start, Shortcuts shortcuts) {
  llvm::SmallVector<llvm::BasicBlock*> blocks;
  llvm::df_iterator_default_set<llvm::BasicBlock*> passed;
  for (llvm::BasicBlock* block : llvm::depth_first_ext(start, passed)) {
    blocks.push_back(block);
    if (shortcuts == Shortcuts::LeftOut && way_without_shortcut(*block) != nullptr)
      passed.insert(block->getTerminator()->getSuccessor(0));
  }
  return blocks;
}

}  // namespace kernscope::core::emulator
