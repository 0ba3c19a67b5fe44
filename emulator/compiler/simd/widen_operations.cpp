#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/IntrinsicInst.h>

#include <cmath>
#include <numeric>

#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

bool needs_scalar(const llvm::IntrinsicInst& call, unsigned operand) {
  return llvm::isVectorIntrinsicWithScalarOpAtArg(call.getIntrinsicID(), operand, nullptr);
}

bool is_reduction(const llvm::IntrinsicInst& call) {
  return call.getIntrinsicID() == llvm::Intrinsic::vector_reduce_or ||
         call.getIntrinsicID() == llvm::Intrinsic::vector_reduce_and;
}

bool is_plain_divisor(const llvm::Value* divisor) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(divisor);
  return constant != nullptr && !constant->isNullValue() && !constant->isAllOnesValue();
}

/// Where the part that these indices name starts among an aggregate's leaves.
std::size_t first_leaf(llvm::Type* type, llvm::ArrayRef<unsigned> indices) {
  std::size_t start = 0;
  for (const unsigned index : indices) {
    for (unsigned before = 0; before < index; ++before)
      start += leaf_types(llvm::ExtractValueInst::getIndexedType(type, before)).size();
    type = llvm::ExtractValueInst::getIndexedType(type, index);
  }
  return start;
}

class OperationWidener {
 public:
  OperationWidener(Widening& widening, const llvm::Instruction& operation)
      : widening_(widening),
        builder_(widening.builder),
        operation_(operation),
        zeros_(widening.zeros(operation.getType())) {}

  Leaves run() {
    if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&operation_)) return {address(*step)};
    for (llvm::Value* input : inputs_of(operation_)) inputs_.push_back(widening_.leaves(input));
    if (const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&operation_)) {
      return Leaves(
          llvm::ArrayRef(inputs_[0])
              .slice(first_leaf(part->getOperand(0)->getType(), part->getIndices()), zeros_.size()));
    }
    if (const auto* part = llvm::dyn_cast<llvm::InsertValueInst>(&operation_)) {
      llvm::copy(inputs_[1], inputs_[0].begin() + first_leaf(part->getType(), part->getIndices()));
      return inputs_[0];
    }
    if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation_)) return intrinsic(*call);
    switch (operation_.getOpcode()) {
      case llvm::Instruction::ExtractElement: return {extract_element()};
      case llvm::Instruction::InsertElement: return insert_element();
      case llvm::Instruction::ShuffleVector: return shuffle();
      case llvm::Instruction::BitCast: return regroup();
      default: return each_leaf([&](unsigned leaf) { return plain(leaf); });
    }
  }

 private:
  Leaves each_leaf(llvm::function_ref<llvm::Value*(unsigned)> make) const {
    Leaves results;
    for (unsigned leaf = 0; leaf < zeros_.size(); ++leaf) results.push_back(make(leaf));
    return results;
  }

  llvm::Value* scalar_if_uniform(llvm::Value* value) {
    return widening_.analysis.is_uniform(value) ? widening_.first(value) : widening_.vector(value);
  }

  llvm::Value* address(const llvm::GetElementPtrInst& step) {
    llvm::SmallVector<llvm::Value*> operands;
    for (llvm::Value* operand : step.operands()) operands.push_back(scalar_if_uniform(operand));
    return builder_.CreateGEP(step.getSourceElementType(), operands[0],
                              llvm::ArrayRef(operands).drop_front());
  }

  llvm::Value* plain(unsigned leaf) {
    const auto input = [&](unsigned index) { return inputs_[index][inputs_[index].size() == 1 ? 0 : leaf]; };
    if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&operation_))
      return builder_.CreateCast(cast->getOpcode(), input(0), zeros_[leaf]->getType());
    if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&operation_))
      return builder_.CreateCmp(comparison->getPredicate(), input(0), input(1));
    if (llvm::isa<llvm::SelectInst>(operation_)) return builder_.CreateSelect(input(0), input(1), input(2));
    if (llvm::isa<llvm::FreezeInst>(operation_)) return builder_.CreateFreeze(input(0));
    if (operation_.isUnaryOp()) return builder_.CreateFNeg(input(0));
    llvm::Value* right = input(1);
    // Nothing has guarded the division in idle lanes.
    if (operation_.isIntDivRem() && !is_plain_divisor(right))
      right = blend(builder_, widening_.mask, right, llvm::ConstantInt::get(right->getType(), 1));
    return builder_.CreateBinOp(llvm::cast<llvm::BinaryOperator>(operation_).getOpcode(), input(0), right);
  }

  /// `chosen` where the index is `element`, else `other`.
  llvm::Value* at_element(unsigned element, llvm::Value* chosen, llvm::Value* other) {
    llvm::Value* index = inputs_.back().front();
    llvm::Value* matches = builder_.CreateICmpEQ(index, llvm::ConstantInt::get(index->getType(), element));
    if (const auto* known = llvm::dyn_cast<llvm::Constant>(matches))
      return known->isNullValue() ? other : chosen;
    return builder_.CreateSelect(matches, chosen, other);
  }

  llvm::Value* extract_element() {
    llvm::Value* result = inputs_[0][0];
    for (unsigned element = 1; element < inputs_[0].size(); ++element)
      result = at_element(element, inputs_[0][element], result);
    return result;
  }

  Leaves insert_element() {
    return each_leaf([&](unsigned leaf) { return at_element(leaf, inputs_[1][0], inputs_[0][leaf]); });
  }

  Leaves shuffle() {
    inputs_[0].append(inputs_[1]);
    return each_leaf([&](unsigned leaf) {
      const int source = llvm::cast<llvm::ShuffleVectorInst>(operation_).getMaskValue(leaf);
      return source < 0 ? zeros_[leaf] : inputs_[0][source];
    });
  }

  /// A bit cast, between elements of any two sizes, by way of pieces that divide both.
  Leaves regroup() {
    const unsigned from = operation_.getOperand(0)->getType()->getScalarSizeInBits();
    const unsigned to = operation_.getType()->getScalarSizeInBits();
    const unsigned piece = std::gcd(from, to);
    const auto integers = [&](unsigned bits) { return widening_.vector_of(builder_.getIntNTy(bits)); };
    return each_leaf([&](unsigned leaf) {
      llvm::Value* result = nullptr;
      for (unsigned bit = 0; bit < to; bit += piece) {
        const unsigned position = leaf * to + bit;
        llvm::Value* part = builder_.CreateBitCast(inputs_[0][position / from], integers(from));
        if (position % from != 0) part = builder_.CreateLShr(part, position % from);
        part = builder_.CreateZExt(builder_.CreateTrunc(part, integers(piece)), integers(to));
        result = bit == 0 ? part : builder_.CreateOr(result, builder_.CreateShl(part, bit));
      }
      return builder_.CreateBitCast(result, zeros_[leaf]->getType());
    });
  }

  /// LLVM would do a saturating conversion one lane at a time.
  llvm::Value* saturate(llvm::Value* number, llvm::Type* type, bool is_signed) {
    const unsigned bits = type->getScalarSizeInBits();
    const double end = std::ldexp(1.0, static_cast<int>(is_signed ? bits - 1 : bits));
    const auto real = [&](double value) { return llvm::ConstantFP::get(number->getType(), value); };
    const auto integer = [&](const llvm::APInt& value) { return llvm::ConstantInt::get(type, value); };
    llvm::Value* result =
        is_signed ? builder_.CreateFPToSI(number, type) : builder_.CreateFPToUI(number, type);
    result = builder_.CreateSelect(
        builder_.CreateFCmpOGE(number, real(end)),
        integer(is_signed ? llvm::APInt::getSignedMaxValue(bits) : llvm::APInt::getMaxValue(bits)), result);
    if (is_signed) {
      result = builder_.CreateSelect(builder_.CreateFCmpOLT(number, real(-end)),
                                     integer(llvm::APInt::getSignedMinValue(bits)), result);
    }
    llvm::Value* is_zero =
        is_signed ? builder_.CreateFCmpUNO(number, number) : builder_.CreateFCmpULT(number, real(0));
    return builder_.CreateSelect(is_zero, llvm::Constant::getNullValue(type), result);
  }

  llvm::Value* call_on_leaf(const llvm::IntrinsicInst& call, unsigned leaf, llvm::Type* result) {
    const llvm::Intrinsic::ID id = call.getIntrinsicID();
    if ((id == llvm::Intrinsic::fptosi_sat || id == llvm::Intrinsic::fptoui_sat) &&
        inputs_[0][leaf]->getType()->getScalarSizeInBits() >= 32 && result->getScalarSizeInBits() <= 64) {
      return saturate(inputs_[0][leaf], result, id == llvm::Intrinsic::fptosi_sat);
    }
    llvm::SmallVector<llvm::Value*> arguments;
    for (unsigned index = 0; index < call.arg_size(); ++index)
      arguments.push_back(needs_scalar(call, index) ? widening_.first(call.getArgOperand(index))
                                                    : inputs_[index][leaf]);
    return builder_.CreateIntrinsic(result, id, arguments);
  }

  Leaves intrinsic(const llvm::IntrinsicInst& call) {
    if (is_reduction(call)) {
      const bool any = call.getIntrinsicID() == llvm::Intrinsic::vector_reduce_or;
      return {any ? builder_.CreateOr(inputs_[0]) : builder_.CreateAnd(inputs_[0])};
    }
    if (!call.getType()->isStructTy())
      return each_leaf([&](unsigned leaf) { return call_on_leaf(call, leaf, zeros_[leaf]->getType()); });
    llvm::Value* pair =
        call_on_leaf(call, 0, llvm::StructType::get(zeros_[0]->getType(), zeros_[1]->getType()));
    return each_leaf([&](unsigned leaf) { return builder_.CreateExtractValue(pair, leaf); });
  }

  Widening& widening_;
  Builder& builder_;
  const llvm::Instruction& operation_;
  const Leaves zeros_;
  llvm::SmallVector<Leaves, 3> inputs_;
};

}  // namespace

bool has_vector_form(const llvm::Instruction& operation, const Analysis& analysis) {
  if (const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&operation)) {
    if (call->getType()->isStructTy() && leaf_types(call->getType()).size() != 2) return false;
    return is_reduction(*call) || (llvm::isTriviallyScalarizable(call->getIntrinsicID(), nullptr) &&
                                   llvm::all_of(call->args(), [&](const llvm::Use& argument) {
                                     return !needs_scalar(*call, argument.getOperandNo()) ||
                                            analysis.is_uniform(argument);
                                   }));
  }
  if (llvm::isa<llvm::GetElementPtrInst>(operation)) return operation.getType()->isPointerTy();
  if (llvm::isa<llvm::BitCastInst>(operation)) return !operation.getType()->isPtrOrPtrVectorTy();
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                   llvm::FreezeInst, llvm::ExtractValueInst, llvm::InsertValueInst, llvm::ExtractElementInst,
                   llvm::InsertElementInst, llvm::ShuffleVectorInst>(operation);
}

Leaves widen_operation(Widening& widening, const llvm::Instruction& operation) {
  if (adds_to_one_counter(operation, widening.analysis)) return widen_counter(widening, operation);
  if (!has_vector_form(operation, widening.analysis)) return widening.in_turns(operation);
  return OperationWidener(widening, operation).run();
}

}  // namespace kernscope::core::emulator::simd
