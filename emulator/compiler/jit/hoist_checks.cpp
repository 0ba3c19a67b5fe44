// An index that goes in even steps lies between its first and its last value. So once a loop's bound is
// known, a test before it can show that a check will pass in every turn. If all such tests hold, a twin of
// the loop runs without those checks. Otherwise the loop itself does, and finds the fault.
//
// The kernel's arithmetic may wrap. The tests work in 64 bits, and hold only if nothing does.

#include "emulator/compiler/jit/hoist_checks.hpp"

#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/ScalarEvolutionExpander.h>

#include "emulator/compiler/ir/evolution.hpp"
#include "emulator/compiler/ir/primitives.hpp"
#include "emulator/compiler/ir/run_passes.hpp"
#include "emulator/compiler/simd/steps.hpp"

namespace kernscope::core::emulator {
namespace {

/// In a longer loop the checks are a small part, and its twin would take long to compile.
constexpr std::size_t kMostInLoop = 600;
// With these widths, no test overflows.
constexpr unsigned kValueBits = 48;
constexpr unsigned kCountBits = 32;
constexpr unsigned kFactorBits = 15;

/// A loop without a small bound looks at the cancel flag.
bool is_worth_a_twin(const llvm::Loop& loop) {
  std::size_t size = 0;
  bool polls = false;
  for (const llvm::BasicBlock* block : loop.blocks()) {
    size += block->size();
    polls |= llvm::any_of(*block, std::mem_fn(&llvm::Instruction::isVolatile));
  }
  return polls && size <= kMostInLoop && loop.isInnermost() && loop.isLoopSimplifyForm();
}

bool is_word(const llvm::Type* type) { return type->isIntegerTy() && type->getIntegerBitWidth() <= 64; }

class LoopTests {
 public:
  LoopTests(llvm::Loop& loop, llvm::ScalarEvolution& scalars)
      : loop_(loop),
        scalars_(scalars),
        builder_(loop.getLoopPreheader()->getTerminator()),
        expander_(scalars, ""),
        turns_(scalars.getSymbolicMaxBackedgeTakenCount(&loop)) {}

  /// True only if the condition is `wanted` in every turn; null if that cannot be told.
  llvm::Value* test(llvm::Value* condition, bool wanted) {
    holds_ = builder_.getTrue();
    return !llvm::isa<llvm::SCEVCouldNotCompute>(turns_) && require_always(condition, wanted) ? holds_
                                                                                              : nullptr;
  }

 private:
  /// The least and the greatest value, as signed numbers.
  using Ends = std::array<llvm::Value*, 2>;

  void require(llvm::Value* condition) {
    holds_ = builder_.CreateAnd(builder_.CreateFreeze(condition), holds_);
  }

  llvm::Value* within(llvm::Value* value, unsigned bits) {
    const std::uint64_t half = std::uint64_t{1} << (std::min(bits, kValueBits) - 1);
    require(builder_.CreateICmpULT(builder_.CreateAdd(value, builder_.getInt64(half)),
                                   builder_.getInt64(2 * half)));
    return value;
  }

  llvm::Value* before_loop(const llvm::SCEV* value, bool is_signed, unsigned bits) {
    if (!is_word(value->getType()) || !expander_.isSafeToExpandAt(value, &*builder_.GetInsertPoint()))
      return nullptr;
    llvm::Value* made = expander_.expandCodeFor(value, nullptr, builder_.GetInsertPoint());
    return within(builder_.CreateIntCast(made, builder_.getInt64Ty(), is_signed), bits);
  }

  Ends in_order(llvm::Value* a, llvm::Value* b) {
    return {builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smin, a, b),
            builder_.CreateBinaryIntrinsic(llvm::Intrinsic::smax, a, b)};
  }

  std::optional<Ends> ends_of_steps(const llvm::SCEVAddRecExpr& steps) {
    if (steps.getLoop() != &loop_ || !steps.isAffine()) return std::nullopt;
    llvm::Value* first = before_loop(steps.getStart(), true, kValueBits);
    llvm::Value* step = before_loop(steps.getOperand(1), true, kCountBits);
    llvm::Value* turns = before_loop(turns_, false, kCountBits);
    if (first == nullptr || step == nullptr || turns == nullptr) return std::nullopt;
    require(builder_.CreateIsNotNeg(turns));
    return in_order(first, builder_.CreateAdd(first, builder_.CreateMul(step, turns)));
  }

  std::optional<Ends> ends_of_sum(llvm::ArrayRef<const llvm::SCEV*> terms) {
    Ends sum{builder_.getInt64(0), builder_.getInt64(0)};
    for (const llvm::SCEV* term : terms) {
      const std::optional<Ends> own = ends_of(term);
      if (!own) return std::nullopt;
      sum = {builder_.CreateAdd(sum[0], own->front()), builder_.CreateAdd(sum[1], own->back())};
    }
    return sum;
  }

  /// Before they are cut to the value's width.
  std::optional<Ends> exact_ends_of(const llvm::SCEV* value) {
    if (scalars_.isLoopInvariant(value, &loop_)) {
      llvm::Value* fixed = before_loop(value, true, kValueBits);
      return fixed != nullptr ? std::optional(Ends{fixed, fixed}) : std::nullopt;
    }
    if (const auto* steps = llvm::dyn_cast<llvm::SCEVAddRecExpr>(value)) return ends_of_steps(*steps);
    if (llvm::isa<llvm::SCEVAddExpr>(value)) return ends_of_sum(value->operands());
    if (!llvm::isa<llvm::SCEVSignExtendExpr, llvm::SCEVZeroExtendExpr, llvm::SCEVMulExpr>(value))
      return std::nullopt;
    const std::optional<Ends> ends = ends_of(value->operands().back());
    if (ends && llvm::isa<llvm::SCEVZeroExtendExpr>(value)) require(builder_.CreateIsNotNeg(ends->front()));
    if (!ends || !llvm::isa<llvm::SCEVMulExpr>(value)) return ends;
    const auto* factor = llvm::dyn_cast<llvm::SCEVConstant>(value->operands().front());
    if (value->operands().size() != 2 || factor == nullptr || !factor->getAPInt().isSignedIntN(kFactorBits))
      return std::nullopt;
    llvm::Value* times = builder_.getInt(factor->getAPInt().sextOrTrunc(64));
    return in_order(builder_.CreateMul(ends->front(), times), builder_.CreateMul(ends->back(), times));
  }

  std::optional<Ends> ends_of(const llvm::SCEV* value) {
    const std::optional<Ends> ends = exact_ends_of(value);
    if (!ends) return ends;
    for (llvm::Value* end : *ends) within(end, value->getType()->getIntegerBitWidth());
    return ends;
  }

  bool require_always(llvm::Value* condition, bool wanted) {
    namespace match = llvm::PatternMatch;
    llvm::Value* left = nullptr;
    llvm::Value* right = nullptr;
    if (loop_.isLoopInvariant(condition)) {
      require(wanted ? condition : builder_.CreateNot(condition));
      return true;
    }
    if (match::match(condition, match::m_Freeze(match::m_Value(left)))) return require_always(left, wanted);
    if (wanted ? match::match(condition, match::m_LogicalAnd(match::m_Value(left), match::m_Value(right)))
               : match::match(condition, match::m_LogicalOr(match::m_Value(left), match::m_Value(right))))
      return require_always(left, wanted) && require_always(right, wanted);
    const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
    if (comparison == nullptr || comparison->isEquality() || !is_word(comparison->getOperand(0)->getType()))
      return false;
    llvm::CmpInst::Predicate predicate =
        wanted ? comparison->getPredicate() : comparison->getInversePredicate();
    left = comparison->getOperand(0);
    right = comparison->getOperand(1);
    if (loop_.isLoopInvariant(left)) {
      std::swap(left, right);
      predicate = llvm::CmpInst::getSwappedPredicate(predicate);
    }
    const std::optional<Ends> ends =
        loop_.isLoopInvariant(right) ? ends_of(scalars_.getSCEV(left)) : std::nullopt;
    if (!ends) return false;
    if (comparison->isUnsigned()) require(builder_.CreateIsNotNeg(ends->front()));
    for (llvm::Value* end : *ends)
      require(builder_.CreateICmp(predicate, builder_.CreateTrunc(end, left->getType()), right));
    return true;
  }

  llvm::Loop& loop_;
  llvm::ScalarEvolution& scalars_;
  Builder builder_;
  llvm::SCEVExpander expander_;
  const llvm::SCEV* turns_;  ///< At most so many follow the first.
  llvm::Value* holds_ = nullptr;
};

struct Twin {
  llvm::Loop* loop;
  llvm::Value* may_run = nullptr;
  llvm::SmallVector<std::pair<llvm::BranchInst*, bool>> decided;
};

Twin plan_twin(llvm::Loop& loop, llvm::ScalarEvolution& scalars) {
  Builder builder(loop.getLoopPreheader()->getTerminator());
  Twin twin{&loop, builder.getTrue()};
  LoopTests tests(loop, scalars);
  for (llvm::BasicBlock* block : loop.blocks()) {
    const std::optional<unsigned> usual = simd::usual_successor(*block->getTerminator());
    if (!usual || loop.isLoopExiting(block)) continue;
    auto* check = llvm::cast<llvm::BranchInst>(block->getTerminator());
    if (llvm::Value* passes = tests.test(check->getCondition(), usual == 0U)) {
      twin.may_run = builder.CreateAnd(passes, twin.may_run);
      twin.decided.emplace_back(check, usual == 0U);
    }
  }
  return twin;
}

void make_twin(const Twin& twin) {
  llvm::Loop& loop = *twin.loop;
  llvm::BasicBlock* choice = loop.getLoopPreheader();
  llvm::BasicBlock* checked = choice->splitBasicBlock(choice->getTerminator());
  llvm::ValueToValueMapTy copies;
  llvm::SmallVector<llvm::BasicBlock*> blocks{checked};
  llvm::append_range(blocks, loop.blocks());
  for (llvm::BasicBlock*& block : blocks) {
    llvm::BasicBlock* original =
        std::exchange(block, llvm::CloneBasicBlock(block, copies, "", choice->getParent()));
    copies[original] = block;
  }
  llvm::remapInstructionsInBlocks(blocks, copies);
  llvm::SmallVector<llvm::BasicBlock*> exits;
  loop.getUniqueExitBlocks(exits);
  for (llvm::BasicBlock* exit : exits) {
    for (llvm::PHINode& phi : exit->phis()) {
      for (unsigned edge = phi.getNumIncomingValues(); edge-- > 0;) {
        llvm::Value* copy = copies.lookup(phi.getIncomingValue(edge));
        phi.addIncoming(copy != nullptr ? copy : phi.getIncomingValue(edge),
                        llvm::cast<llvm::BasicBlock>(copies[phi.getIncomingBlock(edge)]));
      }
    }
  }
  choice->getTerminator()->eraseFromParent();
  Builder builder(choice);
  builder.CreateCondBr(twin.may_run, blocks.front(), checked,
                       llvm::MDBuilder(choice->getContext()).createBranchWeights(8, 1));
  for (const auto& [check, value] : twin.decided)
    llvm::cast<llvm::BranchInst>(copies[check])->setCondition(builder.getInt1(value));
}

}  // namespace

bool hoist_checks(llvm::Function& region) {
  if (find_all(region, std::mem_fn(&llvm::Instruction::isVolatile)).empty()) return false;
  // Scalar evolution would look into these, and then refuse to compute again what might divide by zero.
  for (llvm::Instruction* division :
       find_all(region, [](const llvm::Instruction& one) { return one.isIntDivRem(); }))
    change_result(*division, [&](Builder& builder) { return builder.CreateFreeze(division); });
  run_passes(region, "loop-simplify,lcssa");
  Evolution known(region);
  llvm::SmallVector<Twin> twins;
  for (llvm::Loop* loop : known.loops.getLoopsInPreorder()) {
    if (is_worth_a_twin(*loop)) twins.push_back(plan_twin(*loop, known.scalars));
  }
  llvm::erase_if(twins, [](const Twin& twin) { return twin.decided.empty(); });
  llvm::for_each(twins, make_twin);
  return !twins.empty();
}

}  // namespace kernscope::core::emulator
