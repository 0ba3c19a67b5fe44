// Addresses are worked out for lane 0 alone, with scalar tests of whether the other lanes follow in step.

#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/PatternMatch.h>

#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

bool is_signed(const llvm::Instruction& operation) {
  if (const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(&operation)) return comparison->isSigned();
  if (const auto* extreme = llvm::dyn_cast<llvm::MinMaxIntrinsic>(&operation)) return extreme->isSigned();
  return llvm::isa<llvm::SExtInst, llvm::AShrOperator>(operation) ||
         operation.getOpcode() == llvm::Instruction::SDiv || operation.getOpcode() == llvm::Instruction::SRem;
}

/// The distance from the first lane's value to the last's.
llvm::Constant* span_of(const Widening& widening, const llvm::Value* value) {
  return llvm::ConstantInt::get(value->getType(),
                                widening.analysis.uniformity_of(value).stride * (widening.width - 1));
}

class StrideWidener {
 public:
  StrideWidener(Widening& widening, const llvm::Instruction& operation)
      : widening_(widening),
        builder_(widening.builder),
        operation_(operation),
        derivation_(widening.analysis.derivation_of(operation)),
        holds_(builder_.getTrue()) {
    for (llvm::Value* input : inputs_of(operation)) {
      firsts_.push_back(widening.first(input));
      require(widening.holds(input));
    }
  }

  Wide run() {
    if (operation_.isIntDivRem()) make_divisor_safe();
    llvm::Value* first = apply(firsts_);
    if (derivation_.rule == Rule::Monotone) require_ends_in_step(first);
    if (derivation_.rule == Rule::Equality) {
      llvm::Value* distance =
          builder_.CreateSub(firsts_[1 - derivation_.operand], firsts_[derivation_.operand]);
      require(builder_.CreateICmpUGT(distance, operand_span()));
    }
    if (derivation_.rule == Rule::Choice) {
      first = firsts_[derivation_.operand];
      require(derivation_.operand == 1 ? firsts_[0] : builder_.CreateNot(firsts_[0]));
    }
    return {first, holds_};
  }

 private:
  void require(llvm::Value* condition) { holds_ = widening_.both(holds_, condition); }
  [[nodiscard]] llvm::Constant* operand_span() const {
    return span_of(widening_, operation_.getOperand(derivation_.operand));
  }

  /// Lane 0 may be idle, and then nothing has guarded its division.
  void make_divisor_safe() {
    llvm::Value* one = llvm::ConstantInt::get(operation_.getType(), 1);
    llvm::Value* is_safe =
        builder_.CreateICmpSGT(firsts_[1], llvm::ConstantInt::get(operation_.getType(), 0));
    require(is_safe);
    firsts_[1] = builder_.CreateSelect(is_safe, firsts_[1], one);
  }

  llvm::Value* apply(llvm::ArrayRef<llvm::Value*> inputs) {
    // Only active lanes are known to have no bits in common.
    const auto* sum = llvm::dyn_cast<llvm::PossiblyDisjointInst>(&operation_);
    if (sum != nullptr && sum->isDisjoint()) return builder_.CreateAdd(inputs[0], inputs[1]);
    return widening_.copy(operation_, [&](llvm::Value*) { return inputs.consume_front(); });
  }

  void require_ends_in_step(llvm::Value* first) {
    llvm::Value* start = firsts_[derivation_.operand];
    const unsigned bits = start->getType()->getIntegerBitWidth();
    llvm::Value* highest =
        builder_.CreateSub(builder_.getInt(is_signed(operation_) ? llvm::APInt::getSignedMaxValue(bits)
                                                                 : llvm::APInt::getMaxValue(bits)),
                           operand_span());
    require(is_signed(operation_) ? builder_.CreateICmpSLE(start, highest)
                                  : builder_.CreateICmpULE(start, highest));
    if (operation_.isCast()) return;
    llvm::SmallVector<llvm::Value*, 3> lasts = firsts_;
    lasts[derivation_.operand] = builder_.CreateAdd(start, operand_span());
    require(builder_.CreateICmpEQ(apply(lasts), builder_.CreateAdd(first, span_of(widening_, &operation_))));
  }

  Widening& widening_;
  Builder& builder_;
  const llvm::Instruction& operation_;
  const Derivation derivation_;
  llvm::SmallVector<llvm::Value*, 3> firsts_;
  llvm::Value* holds_;
};

/// One comparison for all lanes of a bounds check; null if the condition is something else.
llvm::Value* test_range(Widening& widening, const llvm::ICmpInst& comparison, bool wanted,
                        llvm::SmallVectorImpl<llvm::Value*>& tested) {
  llvm::CmpInst::Predicate predicate = wanted ? comparison.getPredicate() : comparison.getInversePredicate();
  llvm::Value* offset = comparison.getOperand(0);
  llvm::Value* limit = comparison.getOperand(1);
  if (widening.analysis.is_uniform(offset)) {
    std::swap(offset, limit);
    predicate = llvm::CmpInst::getSwappedPredicate(predicate);
  }
  if (predicate != llvm::CmpInst::ICMP_ULT || !widening.analysis.is_uniform(limit)) return nullptr;
  Builder& builder = widening.builder;
  llvm::Value* room = builder.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat, widening.first(limit),
                                                    span_of(widening, offset));
  tested.push_back(widening.holds(offset));
  return widening.both(tested.back(), builder.CreateICmpULT(widening.first(offset), room));
}

}  // namespace

Wide widen_stride(Widening& widening, const llvm::Instruction& operation) {
  return StrideWidener(widening, operation).run();
}

llvm::Value* widen_all_lanes(Widening& widening, llvm::Value* condition, bool wanted,
                             llvm::SmallVectorImpl<llvm::Value*>& tested) {
  namespace match = llvm::PatternMatch;
  Builder& builder = widening.builder;
  const Uniformity uniformity = widening.analysis.uniformity_of(condition);
  const auto as_wanted = [&](llvm::Value* value) { return wanted ? value : builder.CreateNot(value); };
  if (uniformity.is_uniform()) return builder.CreateFreeze(as_wanted(widening.first(condition)));
  llvm::Value* left = nullptr;
  llvm::Value* right = nullptr;
  if (match::match(condition, match::m_Not(match::m_Value(left))))
    return widen_all_lanes(widening, left, !wanted, tested);
  if (wanted ? match::match(condition, match::m_LogicalAnd(match::m_Value(left), match::m_Value(right)))
             : match::match(condition, match::m_LogicalOr(match::m_Value(left), match::m_Value(right)))) {
    llvm::Value* first = widen_all_lanes(widening, left, wanted, tested);
    return widening.both(first, widen_all_lanes(widening, right, wanted, tested));
  }
  if (!uniformity.has_stride() || uniformity.stride != 0)
    return widening.all_of(as_wanted(widening.vector(condition)));
  const auto* comparison = llvm::dyn_cast<llvm::ICmpInst>(condition);
  if (comparison != nullptr && comparison->getOperand(0)->getType()->isIntegerTy()) {
    if (llvm::Value* inside = test_range(widening, *comparison, wanted, tested)) return inside;
  }
  return widening.both(widening.holds(condition), as_wanted(widening.first(condition)));
}

}  // namespace kernscope::core::emulator::simd
