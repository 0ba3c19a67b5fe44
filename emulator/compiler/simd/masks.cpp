#include "emulator/compiler/simd/masks.hpp"

#include <llvm/Analysis/VectorUtils.h>
#include <llvm/IR/MDBuilder.h>

namespace kernscope::core::emulator::simd {
namespace {

llvm::Value* element_conditions(Builder& builder, llvm::Value* mask, const llvm::Type* vector) {
  const unsigned width = mask->getType()->getIntegerBitWidth();
  return builder.CreateShuffleVector(conditions_from(builder, mask),
                                     llvm::createReplicatedMask(component_count(vector) / width, width));
}

llvm::Instruction* tagged(llvm::Instruction* access, llvm::MDNode* alias_tag) {
  access->setMetadata(llvm::LLVMContext::MD_tbaa, alias_tag);
  return access;
}

llvm::Value* all_are_active(Builder& builder, llvm::Value* mask) {
  return builder.CreateICmpEQ(mask, llvm::Constant::getAllOnesValue(mask->getType()));
}

void keep_rolled(llvm::Instruction& back_edge) {
  llvm::LLVMContext& context = back_edge.getContext();
  llvm::MDNode* loop = llvm::MDNode::getDistinct(
      context,
      {nullptr, llvm::MDNode::get(context, llvm::MDString::get(context, "llvm.loop.unroll.disable"))});
  loop->replaceOperandWith(0, loop);
  back_edge.setMetadata(llvm::LLVMContext::MD_loop, loop);
}

}  // namespace

bool is_full(const llvm::Value* mask) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(mask);
  return constant != nullptr && constant->isAllOnesValue();
}

// An idle lane may hold poison, which would spread to the whole integer.
llvm::Value* mask_from(Builder& builder, llvm::Value* conditions) {
  return builder.CreateBitCast(builder.CreateFreeze(conditions),
                               builder.getIntNTy(component_count(conditions->getType())));
}

llvm::Value* conditions_from(Builder& builder, llvm::Value* mask) {
  return builder.CreateBitCast(
      mask, llvm::FixedVectorType::get(builder.getInt1Ty(), mask->getType()->getIntegerBitWidth()));
}

llvm::Value* blend(Builder& builder, llvm::Value* mask, llvm::Value* value, llvm::Value* other) {
  return is_full(mask) ? value : builder.CreateSelect(conditions_from(builder, mask), value, other);
}

llvm::Constant* steps(llvm::Type* type, unsigned width, std::int64_t stride) {
  llvm::SmallVector<llvm::Constant*, 16> numbers;
  for (unsigned lane = 0; lane < width; ++lane) {
    numbers.push_back(
        llvm::ConstantInt::get(type, llvm::APInt(64, stride * lane).sextOrTrunc(type->getIntegerBitWidth())));
  }
  return llvm::ConstantVector::get(numbers);
}

llvm::Value* lowest_lane(Builder& builder, llvm::Value* mask) {
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::cttz, builder.CreateZExt(mask, builder.getInt64Ty()),
                                       builder.getTrue());
}

llvm::Value* highest_lane(Builder& builder, llvm::Value* mask) {
  return builder.CreateSub(
      builder.getInt64(63),
      builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, builder.CreateZExt(mask, builder.getInt64Ty()),
                                    builder.getTrue()));
}

// Masked moves are slow on many processors, and most masks turn out to be full.
llvm::Value* load_lanes(Builder& builder, llvm::Type* vector, llvm::Value* address, llvm::Value* mask,
                        llvm::MDNode* alias_tag) {
  const auto whole = [&] {
    return Results{tagged(builder.CreateAlignedLoad(vector, address, kUnaligned), alias_tag)};
  };
  const auto part = [&] {
    return Results{tagged(
        builder.CreateMaskedLoad(vector, address, kUnaligned, element_conditions(builder, mask, vector),
                                 llvm::Constant::getNullValue(vector)),
        alias_tag)};
  };
  return branch_on(builder, all_are_active(builder, mask), whole, part).front();
}

void store_lanes(Builder& builder, llvm::Value* vector, llvm::Value* address, llvm::Value* mask,
                 llvm::MDNode* alias_tag) {
  const auto whole = [&] {
    tagged(builder.CreateAlignedStore(vector, address, kUnaligned), alias_tag);
    return Results{};
  };
  const auto part = [&] {
    tagged(builder.CreateMaskedStore(vector, address, kUnaligned,
                                     element_conditions(builder, mask, vector->getType())),
           alias_tag);
    return Results{};
  };
  branch_on(builder, all_are_active(builder, mask), whole, part);
}

llvm::Instruction* prefetch(Builder& builder, llvm::Value* address, bool will_write) {
  // The last two ask for the nearest data cache.
  return builder.CreateIntrinsic(
      llvm::Intrinsic::prefetch, {address->getType()},
      {address, builder.getInt32(will_write ? 1 : 0), builder.getInt32(3), builder.getInt32(1)});
}

llvm::BasicBlock* new_block(Builder& builder) {
  return llvm::BasicBlock::Create(builder.getContext(), "", builder.GetInsertBlock()->getParent());
}

void for_each_lane(Builder& builder, llvm::Value* mask, bool is_rare,
                   llvm::function_ref<void(llvm::Value*)> body) {
  llvm::BasicBlock* loop = new_block(builder);
  llvm::BasicBlock* before = builder.CreateBr(loop)->getParent();
  builder.SetInsertPoint(loop);
  llvm::PHINode* waiting = builder.CreatePHI(mask->getType(), 2);
  body(lowest_lane(builder, waiting));
  llvm::Value* rest =
      builder.CreateAnd(waiting, builder.CreateSub(waiting, llvm::ConstantInt::get(mask->getType(), 1)));
  waiting->addIncoming(mask, before);
  waiting->addIncoming(rest, loop);
  llvm::BasicBlock* after = new_block(builder);
  llvm::Instruction* back_edge = builder.CreateCondBr(builder.CreateIsNull(rest), after, loop);
  if (is_rare) keep_rolled(*back_edge);
  builder.SetInsertPoint(after);
}

Results branch_on(Builder& builder, llvm::Value* condition, llvm::function_ref<Results()> usual,
                  llvm::function_ref<Results()> otherwise) {
  if (llvm::isa<llvm::ConstantInt>(condition)) return condition == builder.getTrue() ? usual() : otherwise();
  std::array ends{new_block(builder), new_block(builder)};
  llvm::BasicBlock* join = new_block(builder);
  builder.CreateCondBr(condition, ends[0], ends[1],
                       llvm::MDBuilder(builder.getContext()).createBranchWeights(8, 1));
  std::array<Results, 2> results;
  for (const unsigned way : {0, 1}) {
    builder.SetInsertPoint(ends.at(way));
    results.at(way) = way == 0 ? usual() : otherwise();
    ends.at(way) = builder.CreateBr(join)->getParent();
  }
  builder.SetInsertPoint(join);
  Results merged;
  for (const auto [first, second] : llvm::zip_equal(results[0], results[1])) {
    llvm::PHINode* phi = builder.CreatePHI(first->getType(), 2);
    phi->addIncoming(first, ends[0]);
    phi->addIncoming(second, ends[1]);
    merged.push_back(phi);
  }
  return merged;
}

}  // namespace kernscope::core::emulator::simd
