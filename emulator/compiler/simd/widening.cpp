#include "emulator/compiler/simd/widening.hpp"

namespace kernscope::core::emulator::simd {
namespace {

constexpr std::uint64_t kScratchBytes = 256;

unsigned part_count(const llvm::Type* type) {
  if (type->isStructTy()) return type->getStructNumElements();
  return type->isArrayTy() ? type->getArrayNumElements() : component_count(type);
}

bool is_leaf(const llvm::Type* type) { return !type->isAggregateType() && !type->isVectorTy(); }

llvm::Type* part_type(const llvm::Type* type, unsigned index) {
  return type->getContainedType(type->isStructTy() ? index : 0);
}

}  // namespace

llvm::SmallVector<llvm::Type*, 4> leaf_types(llvm::Type* type) {
  if (type->isVoidTy()) return {};
  if (is_leaf(type)) return {type};
  llvm::SmallVector<llvm::Type*, 4> types;
  for (unsigned index = 0; index < part_count(type); ++index)
    types.append(leaf_types(part_type(type, index)));
  return types;
}

Widening::Widening(const Analysis& analysis, llvm::Function& scalar, llvm::Function& wide)
    : analysis(analysis),
      width(analysis.width()),
      builder(llvm::BasicBlock::Create(wide.getContext(), "", &wide)),
      mask(llvm::Constant::getAllOnesValue(builder.getIntNTy(width))) {
  for (const auto [from, to] : llvm::zip(scalar.args(), wide.args())) define(from, {&to});
}

llvm::Value* Widening::first(llvm::Value* scalar) const {
  const auto found = values_.find(scalar);
  return found != values_.end() ? found->second.first : scalar;
}

llvm::Value* Widening::holds(const llvm::Value* scalar) {
  if (analysis.uniformity_of(scalar).kind != Uniformity::Kind::Likely)
    return builder.getInt1(analysis.uniformity_of(scalar).has_stride());
  llvm::Value* test = values_.at(scalar).holds;
  return llvm::is_contained(verified, test) ? builder.getTrue() : test;
}

llvm::Value* Widening::step_from(llvm::Value* first, llvm::Value* bytes_or_number) {
  if (first->getType()->isPointerTy()) return builder.CreatePtrAdd(first, bytes_or_number);
  if (bytes_or_number->getType()->isVectorTy()) first = builder.CreateVectorSplat(width, first);
  return builder.CreateAdd(first, builder.CreateSExtOrTrunc(bytes_or_number, first->getType()));
}

Leaves Widening::leaves(llvm::Value* scalar) {
  const Uniformity uniformity = analysis.uniformity_of(scalar);
  if (uniformity.kind != Uniformity::Kind::Certain) return values_.at(scalar).leaves;
  if (uniformity.stride != 0)
    return {step_from(first(scalar), steps(builder.getInt64Ty(), width, uniformity.stride))};
  Leaves result = take_apart(first(scalar));
  for (llvm::Value*& leaf : result) leaf = builder.CreateVectorSplat(width, leaf);
  return result;
}

llvm::Value* Widening::in_lane(llvm::Value* scalar, llvm::Value* lane) {
  const Uniformity uniformity = analysis.uniformity_of(scalar);
  if (holds(scalar) == builder.getTrue()) {
    if (uniformity.stride == 0) return first(scalar);
    return step_from(first(scalar), builder.CreateMul(lane, builder.getInt64(uniformity.stride)));
  }
  Leaves scalars = leaves(scalar);
  for (llvm::Value*& leaf : scalars) leaf = builder.CreateExtractElement(leaf, lane);
  llvm::ArrayRef<llvm::Value*> rest = scalars;
  return put_together(scalar->getType(), rest);
}

Leaves Widening::take_apart(llvm::Value* value) {
  if (value->getType()->isVoidTy()) return {};
  if (is_leaf(value->getType())) return {value};
  Leaves scalars;
  for (unsigned index = 0; index < part_count(value->getType()); ++index) {
    scalars.append(take_apart(value->getType()->isVectorTy() ? builder.CreateExtractElement(value, index)
                                                             : builder.CreateExtractValue(value, index)));
  }
  return scalars;
}

llvm::Value* Widening::put_together(llvm::Type* type, llvm::ArrayRef<llvm::Value*>& scalars) {
  if (is_leaf(type)) return scalars.consume_front();
  llvm::Value* whole = llvm::Constant::getNullValue(type);
  for (unsigned index = 0; index < part_count(type); ++index) {
    llvm::Value* part = put_together(part_type(type, index), scalars);
    whole = type->isVectorTy() ? builder.CreateInsertElement(whole, part, index)
                               : builder.CreateInsertValue(whole, part, index);
  }
  return whole;
}

Leaves Widening::zeros(llvm::Type* type) const {
  Leaves result;
  for (llvm::Type* leaf : leaf_types(type)) result.push_back(llvm::Constant::getNullValue(vector_of(leaf)));
  return result;
}

// A select, since the second may be poison where the first is false.
llvm::Value* Widening::both(llvm::Value* a, llvm::Value* b) {
  if (a == builder.getTrue() || a == b) return b;
  return b == builder.getTrue() ? a : builder.CreateLogicalAnd(a, b);
}

llvm::Value* Widening::all_of(llvm::Value* conditions) {
  return builder.CreateIsNull(builder.CreateAnd(mask_from(builder, builder.CreateNot(conditions)), mask));
}

llvm::Instruction* Widening::copy(const llvm::Instruction& scalar,
                                  llvm::function_ref<llvm::Value*(llvm::Value*)> input) {
  llvm::Instruction* made = scalar.clone();
  for (const llvm::Use& use : inputs_of(scalar)) made->setOperand(use.getOperandNo(), input(use));
  made->dropPoisonGeneratingAnnotations();
  return builder.Insert(made);
}

llvm::AllocaInst* Widening::new_variable(llvm::Type* type) {
  llvm::BasicBlock& entry = builder.GetInsertBlock()->getParent()->getEntryBlock();
  return Builder(&entry, entry.begin()).CreateAlloca(type);
}

llvm::Value* Widening::scratch() {
  if (scratch_ == nullptr) scratch_ = new_variable(llvm::ArrayType::get(builder.getInt8Ty(), kScratchBytes));
  return scratch_;
}

}  // namespace kernscope::core::emulator::simd
