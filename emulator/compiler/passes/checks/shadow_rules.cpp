// Bit operations, sums and comparisons are exact: a result bit is undefined only if the undefined inputs
// could change it. Everything else is undefined in each component where any input is, so zero times garbage
// is garbage.

#include "emulator/compiler/passes/checks/shadow_rules.hpp"

#include <llvm/IR/InstVisitor.h>
#include <llvm/IR/PatternMatch.h>

namespace kernscope::core::emulator {
namespace {

unsigned field_count(const llvm::Type* aggregate) {
  return aggregate->isStructTy() ? aggregate->getStructNumElements() : aggregate->getArrayNumElements();
}

/// An aggregate of `type` whose fields are made by `make(index, field type)`.
llvm::Value* build_fields(Builder& builder, llvm::Type* type,
                          llvm::function_ref<llvm::Value*(unsigned, llvm::Type*)> make) {
  llvm::Value* result = llvm::Constant::getNullValue(type);
  for (unsigned i = 0; i < field_count(type); ++i) {
    result = builder.CreateInsertValue(result, make(i, llvm::ExtractValueInst::getIndexedType(type, i)), i);
  }
  return result;
}

class Rules : public llvm::InstVisitor<Rules, DerivedShadow> {
 public:
  Rules(Builder& builder, llvm::Instruction& instruction,
        llvm::function_ref<llvm::Value*(llvm::Value*)> shadow_of)
      : builder_(builder),
        instruction_(instruction),
        shadow_of_(shadow_of),
        type_(shadow_type(instruction.getType())) {}

  // NOLINTBEGIN(readability-identifier-naming,bugprone-derived-method-shadowing-base-method): InstVisitor's
  // names.
  DerivedShadow visitInstruction(llvm::Instruction& /*instruction*/) { return {by_component(), false}; }

  DerivedShadow visitAnd(llvm::BinaryOperator& /*operation*/) { return masked(value(0), value(1)); }
  DerivedShadow visitOr(llvm::BinaryOperator& /*operation*/) {
    return masked(builder_.CreateNot(value(0)), builder_.CreateNot(value(1)));
  }
  DerivedShadow visitXor(llvm::BinaryOperator& /*operation*/) { return {either(), false}; }
  DerivedShadow visitShl(llvm::BinaryOperator& operation) { return shifted(operation); }
  DerivedShadow visitLShr(llvm::BinaryOperator& operation) { return shifted(operation); }
  DerivedShadow visitAShr(llvm::BinaryOperator& operation) { return shifted(operation); }
  DerivedShadow visitAdd(llvm::BinaryOperator& operation) { return carried(operation); }
  DerivedShadow visitSub(llvm::BinaryOperator& operation) { return carried(operation); }
  DerivedShadow visitUDiv(llvm::BinaryOperator& operation) { return by_power_of_two(operation); }
  DerivedShadow visitURem(llvm::BinaryOperator& operation) { return by_power_of_two(operation); }
  DerivedShadow visitMul(llvm::BinaryOperator& operation) { return by_power_of_two(operation); }
  DerivedShadow visitFNeg(llvm::UnaryOperator& /*operation*/) { return {shadow(0), false}; }
  DerivedShadow visitFreezeInst(llvm::FreezeInst& /*freeze*/) { return {shadow(0), false}; }

  DerivedShadow visitCastInst(llvm::CastInst& cast) {
    if (llvm::isa<llvm::BitCastInst>(cast)) return {builder_.CreateBitCast(shadow(0), type_), false};
    if (cast.getSrcTy()->isFPOrFPVectorTy() || cast.getDestTy()->isFPOrFPVectorTy())
      return {by_component(), false};
    return {builder_.CreateIntCast(shadow(0), type_, llvm::isa<llvm::SExtInst>(cast)), true};
  }

  DerivedShadow visitICmpInst(llvm::ICmpInst& compare) {
    if (!value(0)->getType()->isIntOrIntVectorTy()) return {by_component(), false};
    if (compare.isEquality()) {
      llvm::Value* unknown = either();
      llvm::Value* known_difference =
          builder_.CreateAnd(builder_.CreateXor(value(0), value(1)), builder_.CreateNot(unknown));
      return {builder_.CreateAnd(builder_.CreateIsNotNull(unknown), builder_.CreateIsNull(known_difference)),
              true};
    }
    const Range left = range_of(0, compare.isSigned());
    const Range right = range_of(1, compare.isSigned());
    llvm::Value* one_extreme =
        builder_.CreateICmp(compare.getUnsignedPredicate(), left.least, right.greatest);
    return {builder_.CreateXor(
                one_extreme, builder_.CreateICmp(compare.getUnsignedPredicate(), left.greatest, right.least)),
            true};
  }

  DerivedShadow visitSelectInst(llvm::SelectInst& /*select*/) {
    llvm::Value* chosen = builder_.CreateSelect(value(0), shadow(1), shadow(2));
    return {builder_.CreateSelect(shadow(0), shadow_if(builder_, builder_.getTrue(), type_), chosen), true};
  }

  DerivedShadow visitExtractElementInst(llvm::ExtractElementInst& /*extract*/) {
    return {or_if_undefined(builder_.CreateExtractElement(shadow(0), value(1)), 1), true};
  }
  DerivedShadow visitInsertElementInst(llvm::InsertElementInst& /*insert*/) {
    return {or_if_undefined(builder_.CreateInsertElement(shadow(0), shadow(1), value(2)), 2), true};
  }
  DerivedShadow visitShuffleVectorInst(llvm::ShuffleVectorInst& shuffle) {
    llvm::SmallVector<int> kept(shuffle.getShuffleMask());
    // Components that nothing fills are padding.
    for (const auto [component, source] : llvm::enumerate(kept))
      source = static_cast<int>(source < 0 ? kept.size() : component);
    llvm::Value* moved = builder_.CreateShuffleVector(shadow(0), shadow(1), shuffle.getShuffleMask());
    return {builder_.CreateShuffleVector(moved, llvm::Constant::getNullValue(type_), kept), true};
  }
  DerivedShadow visitExtractValueInst(llvm::ExtractValueInst& extract) {
    return {builder_.CreateExtractValue(shadow(0), extract.getIndices()), true};
  }
  DerivedShadow visitInsertValueInst(llvm::InsertValueInst& insert) {
    return {builder_.CreateInsertValue(shadow(0), shadow(1), insert.getIndices()), true};
  }

  DerivedShadow visitCallInst(llvm::CallInst& call) {
    switch (const llvm::Intrinsic::ID intrinsic = call.getIntrinsicID()) {
      case llvm::Intrinsic::bswap:
      case llvm::Intrinsic::bitreverse: return {builder_.CreateUnaryIntrinsic(intrinsic, shadow(0)), false};
      case llvm::Intrinsic::vector_reduce_or: return unless_any_component_sets(value(0));
      case llvm::Intrinsic::vector_reduce_and: return unless_any_component_sets(builder_.CreateNot(value(0)));
      case llvm::Intrinsic::fshl:
      case llvm::Intrinsic::fshr:
        return {or_if_undefined(
                    builder_.CreateIntrinsic(intrinsic, {type_}, {shadow(0), shadow(1), value(2)}), 2),
                true};
      default: return {by_component(!mixes_components(*call.getCalledFunction())), false};
    }
  }
  // NOLINTEND(readability-identifier-naming,bugprone-derived-method-shadowing-base-method)

 private:
  struct Range {
    llvm::Value* least;
    llvm::Value* greatest;
  };

  [[nodiscard]] llvm::Value* value(unsigned index) const { return instruction_.getOperand(index); }
  [[nodiscard]] llvm::Value* shadow(unsigned index) const { return shadow_of_(value(index)); }
  llvm::Value* either() { return builder_.CreateOr(shadow(0), shadow(1)); }

  llvm::Value* by_component(bool separate_components = true) {
    const unsigned components = component_count(type_->isStructTy() ? type_->getStructElementType(0) : type_);
    llvm::Value* undefined = nullptr;
    for (const llvm::Use& use : instruction_.operands()) {
      llvm::Value* bits = llvm::isa<llvm::Constant, llvm::MetadataAsValue>(use) ? nullptr : shadow_of_(use);
      if (bits == nullptr ||
          (llvm::isa<llvm::Constant>(bits) && llvm::cast<llvm::Constant>(bits)->isNullValue()))
        continue;
      const bool matches =
          separate_components && components > 1 && component_count(bits->getType()) == components;
      llvm::Value* here = matches ? builder_.CreateIsNotNull(bits) : any_bit(builder_, bits);
      if (!matches && components > 1) here = builder_.CreateVectorSplat(components, here);
      undefined = undefined == nullptr ? here : builder_.CreateOr(undefined, here);
    }
    return shadow_if(builder_, undefined != nullptr ? undefined : builder_.getFalse(), type_);
  }

  llvm::Value* or_if_undefined(llvm::Value* bits, unsigned index) {
    return builder_.CreateOr(bits, shadow_if(builder_, builder_.CreateIsNotNull(shadow(index)), type_));
  }

  /// A defined 0 in either operand decides the bit.
  DerivedShadow masked(llvm::Value* left, llvm::Value* right) {
    llvm::Value* left_may_be_set = builder_.CreateOr(left, shadow(0));
    llvm::Value* both_may_be_set = builder_.CreateAnd(left_may_be_set, builder_.CreateOr(right, shadow(1)));
    return {builder_.CreateAnd(both_may_be_set, either()), true};
  }

  DerivedShadow unless_any_component_sets(llvm::Value* vector) {
    llvm::Value* decided = builder_.CreateOrReduce(builder_.CreateAnd(vector, builder_.CreateNot(shadow(0))));
    return {builder_.CreateAnd(builder_.CreateOrReduce(shadow(0)), builder_.CreateNot(decided)), true};
  }

  DerivedShadow shifted(const llvm::BinaryOperator& shift) {
    return {or_if_undefined(builder_.CreateBinOp(shift.getOpcode(), shadow(0), value(1)), 1), true};
  }

  /// As unsigned numbers; flipping the sign bit gives signed ones the same order.
  Range range_of(unsigned index, bool is_signed) {
    llvm::Value* number = value(index);
    if (is_signed)
      number = builder_.CreateXor(number, llvm::APInt::getSignMask(number->getType()->getScalarSizeInBits()));
    llvm::Value* least = builder_.CreateAnd(number, builder_.CreateNot(shadow(index)));
    return {least, builder_.CreateOr(number, shadow(index))};
  }

  DerivedShadow carried(const llvm::BinaryOperator& sum) {
    const Range left = range_of(0, false);
    Range right = range_of(1, false);
    if (sum.getOpcode() == llvm::Instruction::Sub) std::swap(right.least, right.greatest);
    llvm::Value* least = builder_.CreateBinOp(sum.getOpcode(), left.least, right.least);
    llvm::Value* carries =
        builder_.CreateXor(least, builder_.CreateBinOp(sum.getOpcode(), left.greatest, right.greatest));
    return {builder_.CreateOr(carries, either()), false};
  }

  /// Shifts and masks in disguise.
  DerivedShadow by_power_of_two(const llvm::BinaryOperator& operation) {
    const auto is_power = [&](unsigned index) {
      return llvm::PatternMatch::match(value(index), llvm::PatternMatch::m_Power2());
    };
    if (is_power(1)) return {builder_.CreateBinOp(operation.getOpcode(), shadow(0), value(1)), true};
    if (operation.isCommutative() && is_power(0)) return {builder_.CreateMul(value(0), shadow(1)), true};
    if (operation.getOpcode() != llvm::Instruction::Mul) return {by_component(), false};
    // A product's low bits owe nothing to higher ones. PTX multiplies bytes in registers of 16 bits.
    llvm::Value* unknown = either();
    return {builder_.CreateOr(unknown, builder_.CreateNeg(unknown)), false};
  }

  Builder& builder_;
  llvm::Instruction& instruction_;
  llvm::function_ref<llvm::Value*(llvm::Value*)> shadow_of_;
  llvm::Type* type_;
};

}  // namespace

llvm::Type* shadow_type(llvm::Type* type) {
  if (type->isArrayTy())
    return llvm::ArrayType::get(shadow_type(type->getArrayElementType()), type->getArrayNumElements());
  if (const auto* record = llvm::dyn_cast<llvm::StructType>(type)) {
    return llvm::StructType::get(type->getContext(),
                                 llvm::to_vector(llvm::map_range(record->elements(), shadow_type)),
                                 record->isPacked());
  }
  return type->getWithNewType(llvm::Type::getIntNTy(
      type->getContext(), type->isPtrOrPtrVectorTy() ? 64 : type->getScalarSizeInBits()));
}

llvm::Value* any_bit(Builder& builder, llvm::Value* shadow) {
  if (!shadow->getType()->isAggregateType()) return any_component(builder, builder.CreateIsNotNull(shadow));
  llvm::Value* any = builder.getFalse();
  for (unsigned i = 0; i < field_count(shadow->getType()); ++i)
    any = builder.CreateOr(any_bit(builder, builder.CreateExtractValue(shadow, i)), any);
  return any;
}

llvm::Value* inverted(Builder& builder, llvm::Value* shadow) {
  if (!shadow->getType()->isAggregateType()) return builder.CreateNot(shadow);
  return build_fields(builder, shadow->getType(), [&](unsigned i, llvm::Type*) {
    return inverted(builder, builder.CreateExtractValue(shadow, i));
  });
}

llvm::Value* shadow_if(Builder& builder, llvm::Value* condition, llvm::Type* type) {
  if (type->isAggregateType())
    return build_fields(builder, type,
                        [&](unsigned, llvm::Type* field) { return shadow_if(builder, condition, field); });
  if (type->isVectorTy() && !condition->getType()->isVectorTy())
    condition = builder.CreateVectorSplat(component_count(type), condition);
  return builder.CreateSExt(condition, type);
}

DerivedShadow derive_shadow(Builder& builder, llvm::Instruction& instruction,
                            llvm::function_ref<llvm::Value*(llvm::Value*)> shadow_of) {
  return Rules(builder, instruction, shadow_of).visit(instruction);
}

}  // namespace kernscope::core::emulator
