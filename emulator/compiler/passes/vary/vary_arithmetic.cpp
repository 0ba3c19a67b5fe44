#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <set>

#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/vary/approximations.hpp"
#include "emulator/compiler/passes/vary/vary.hpp"

namespace kernscope::core::emulator {
namespace {

using llvm::Instruction;
using llvm::Value;

/// A multiply-add that each compiler may fuse or not.
bool is_loose_multiply_add(const Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  return call != nullptr ? call->getIntrinsicID() == llvm::Intrinsic::fmuladd
                         : builtin_called_by(instruction) == "mad";
}

/// A term of a sum that is a product.
struct Product {
  Instruction* multiply;
  unsigned term;
  bool negated;
};

llvm::SmallVector<Product, 2> products_in(const Instruction& sum) {
  const bool subtracts = sum.getOpcode() == Instruction::FSub;
  if ((!subtracts && sum.getOpcode() != Instruction::FAdd) || has_own_rounding(sum)) return {};
  llvm::SmallVector<Product, 2> products;
  for (unsigned term = 0; term < 2; ++term) {
    bool negated = subtracts && term == 1;
    auto* source = llvm::dyn_cast<Instruction>(sum.getOperand(term));
    while (source != nullptr &&
           (source->getOpcode() == Instruction::FNeg || primitive_of(*source) == Primitive::Read)) {
      if (source->getOpcode() == Instruction::FNeg) negated = !negated;
      source = llvm::dyn_cast<Instruction>(source->getOperand(0));
    }
    if (source != nullptr && source->getOpcode() == Instruction::FMul && !has_own_rounding(*source))
      products.push_back({source, term, negated});
  }
  return products;
}

void fuse(Instruction& sum, const Product& product) {
  const auto [multiply, term, negated] = product;
  Builder builder(&sum);
  Value* factor = multiply->getOperand(0);
  Value* other = sum.getOperand(1 - term);
  if (negated) factor = builder.CreateFNeg(factor);
  if (sum.getOpcode() == Instruction::FSub && term == 0) other = builder.CreateFNeg(other);
  replace_and_erase(sum, builder.CreateFMA(factor, multiply->getOperand(1), other));
}

void fuse(Instruction& sum, Fusion fusion) {
  auto products = products_in(sum);
  if (fusion == Fusion::FirstIfUsedOnce)
    llvm::erase_if(products, [](const Product& product) { return !product.multiply->hasOneUse(); });
  if (!products.empty()) fuse(sum, fusion == Fusion::Second ? products.back() : products.front());
}

void settle_multiply_add(Instruction& call, Fusion fusion) {
  Builder builder(&call);
  Value* a = call.getOperand(0);
  Value* b = call.getOperand(1);
  Value* c = call.getOperand(2);
  const bool splits = fusion == Fusion::Never || fusion == Fusion::Second;
  replace_and_erase(call,
                    splits ? builder.CreateFAdd(builder.CreateFMul(a, b), c) : builder.CreateFMA(a, b, c));
}

/// Moving, negating and choosing values leaves subnormals alone.
bool computes_with_floats(const Instruction& instruction) {
  const bool computes = llvm::isa<llvm::BinaryOperator, llvm::FCmpInst, llvm::FPExtInst, llvm::FPTruncInst,
                                  llvm::IntrinsicInst>(instruction) ||
                        !builtin_called_by(instruction).empty();
  return computes && llvm::any_of(instruction.operand_values(), [](const Value* operand) {
           return operand->getType()->isFPOrFPVectorTy();
         });
}

Value* flushed(Builder& builder, Value* value, Flushing flushing) {
  const llvm::Type* type = value->getType()->getScalarType();
  if (!type->isFloatTy() && (!type->isDoubleTy() || flushing != Flushing::SinglesAndDoubles)) return value;
  Value* zero = builder.CreateCopySign(llvm::Constant::getNullValue(value->getType()), value);
  return builder.CreateSelect(builder.createIsFPClass(value, llvm::fcSubnormal), zero, value);
}

void flush(Instruction& instruction, Flushing flushing) {
  Builder builder(&instruction);
  for (llvm::Use& operand : instruction.operands()) operand.set(flushed(builder, operand, flushing));
  change_result(instruction, [&](Builder& after) { return flushed(after, &instruction, flushing); });
}

/// From 1 to 2 in size, with either sign, as the bits of `wide` decide. With one factor for all results, the
/// errors of `exp(a) - exp(b)` would cancel as real ones do not.
Value* scattered_factor(Builder& builder, Value* wide, int direction) {
  llvm::Type* words = wide->getType()->getWithNewType(builder.getInt64Ty());
  Value* bits = builder.CreateBitCast(wide, words);
  Value* mixed = builder.CreateMul(
      builder.CreateXor(bits, builder.CreateLShr(bits, 29)),
      llvm::ConstantInt::get(words, direction > 0 ? 0x9E3779B97F4A7C15 : 0xBF58476D1CE4E5B9));
  Value* sign_and_fraction = builder.CreateAnd(mixed, 0x800fffffffffffff);
  return builder.CreateBitCast(builder.CreateOr(sign_and_fraction, 0x3ff0000000000000), wide->getType());
}

Value* nudged(Builder& builder, Instruction& result, const Approximation& approximation, int direction) {
  llvm::Type* type = result.getType()->getWithNewType(builder.getDoubleTy());
  const auto scaled = [&](Value* value, double factor) {
    return builder.CreateFMul(
        builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, builder.CreateFPExt(value, type)),
        llvm::ConstantFP::get(type, factor));
  };
  Value* error = builder.CreateFAdd(scaled(&result, approximation.relative),
                                    llvm::ConstantFP::get(type, approximation.absolute));
  if (approximation.per_argument != 0)
    error = builder.CreateFAdd(error, scaled(result.getOperand(0), approximation.per_argument));
  Value* wide = builder.CreateFPExt(&result, type);
  Value* moved =
      builder.CreateFAdd(wide, builder.CreateFMul(error, scattered_factor(builder, wide, direction)));
  return builder.CreateSelect(builder.createIsFPClass(&result, llvm::fcFinite),
                              builder.CreateFPTrunc(moved, result.getType()), &result);
}

std::vector<Instruction*> all_instructions(Kernel& kernel) {
  const auto pointers = llvm::make_pointer_range(llvm::instructions(*kernel.function));
  return {pointers.begin(), pointers.end()};
}

std::vector<UnspecifiedOp> list_unspecified_ops(Kernel& kernel, const Variation& variation) {
  std::vector<UnspecifiedOp> found_ops;
  std::set<std::tuple<UnspecifiedOp::Kind, std::string, SourceLocation>> seen;
  for (const Instruction* instruction : all_instructions(kernel)) {
    const auto add = [&](UnspecifiedOp::Kind kind, const std::string& name = "") {
      const SourceLocation where = source_location(nearest_location(*instruction));
      if (seen.emplace(kind, name, where).second) found_ops.push_back({kind, name, where});
    };
    if (is_loose_multiply_add(*instruction) || !products_in(*instruction).empty())
      add(UnspecifiedOp::Kind::Fusion);
    if (computes_with_floats(*instruction)) add(UnspecifiedOp::Kind::Flushing);
    if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction))
      add(UnspecifiedOp::Kind::Atomic);
    if (const auto found = approximation_in(*instruction, kernel.signature.api, variation.relaxed_maths))
      add(UnspecifiedOp::Kind::Approximation, found->name);
  }
  return found_ops;
}

void vary_fusion(Kernel& kernel, Fusion fusion) {
  for (Instruction* instruction : all_instructions(kernel)) {
    if (is_loose_multiply_add(*instruction)) settle_multiply_add(*instruction, fusion);
  }
  if (fusion == Fusion::Never) return;
  for (Instruction* instruction : all_instructions(kernel)) fuse(*instruction, fusion);
}

}  // namespace

void fuse_products(Kernel& kernel) {
  const llvm::LoopInfo loops((llvm::DominatorTree(*kernel.function)));
  for (Instruction* sum : all_instructions(kernel)) {
    auto products = products_in(*sum);
    // An optimiser takes a product out of a loop if it can, and then no longer fuses it.
    const llvm::Loop* loop = products.empty() ? nullptr : loops.getLoopFor(sum->getParent());
    llvm::erase_if(products, [&](const Product& product) {
      return loops.getLoopFor(product.multiply->getParent()) != loop ||
             (loop != nullptr && loop->hasLoopInvariantOperands(product.multiply));
    });
    if (!products.empty()) fuse(*sum, products.front());
  }
}

std::vector<UnspecifiedOp> vary_arithmetic(Kernel& kernel, const Variation& variation) {
  std::vector<UnspecifiedOp> as_written = list_unspecified_ops(kernel, variation);
  if (variation.fusion != Fusion::AsWritten) vary_fusion(kernel, variation.fusion);
  for (Instruction* instruction : all_instructions(kernel)) {
    if (variation.flushing != Flushing::None && computes_with_floats(*instruction))
      flush(*instruction, variation.flushing);
    if (variation.nudge == 0) continue;
    const auto found = approximation_in(*instruction, kernel.signature.api, variation.relaxed_maths);
    if (!found || (!variation.nudged.empty() && variation.nudged != found->name)) continue;
    change_result(*instruction,
                  [&](Builder& after) { return nudged(after, *instruction, *found, variation.nudge); });
  }
  return as_written;
}

}  // namespace kernscope::core::emulator
