#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// `amount` as a valid operand for shifting `value`; what that gives for a large amount is not used.
llvm::Value* wrapped(Builder& builder, llvm::Value* amount, const llvm::Value* value) {
  return builder.CreateZExtOrTrunc(builder.CreateAnd(amount, width_of(value) - 1), value->getType());
}

llvm::Value* zero_if_shifted_out(Builder& builder, llvm::Value* shifted, llvm::Value* amount) {
  return choose(builder, builder.CreateICmpULT(amount, builder.getInt32(width_of(shifted))), shifted,
                integer_like(shifted, 0));
}

}  // namespace

unsigned components_in(Type type) {
  constexpr Types kPairs{Type::F16x2, Type::BF16x2, Type::U16x2, Type::S16x2, Type::E4M3x2, Type::E5M2x2};
  return kPairs.has(type) ? 2 : 1;
}

llvm::Constant* integer_like(const llvm::Value* model, std::int64_t number) {
  return llvm::ConstantInt::get(model->getType(), llvm::APInt(64, number, true).sextOrTrunc(width_of(model)));
}

llvm::Value* choose(Builder& builder, llvm::Value* condition, llvm::Value* yes, llvm::Value* no) {
  if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(condition)) return known->isOne() ? yes : no;
  return builder.CreateSelect(condition, yes, no);
}

llvm::Value* at_most(Builder& builder, llvm::Value* value, unsigned limit) {
  llvm::Value* most = integer_like(value, limit);
  return choose(builder, builder.CreateICmpULT(value, most), value, most);
}

llvm::Value* saturate(Builder& builder, llvm::Value* value, unsigned bits, bool to_signed) {
  const llvm::APInt most = llvm::APInt::getLowBitsSet(width_of(value), to_signed ? bits - 1 : bits);
  llvm::Value* least = to_signed ? builder.getInt(~most) : integer_like(value, 0);
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin,
                                       builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, value, least),
                                       builder.getInt(most));
}

llvm::Value* extend(Builder& builder, llvm::Value* value, unsigned bits, bool is_signed) {
  return builder.CreateIntCast(value, builder.getIntNTy(bits), is_signed);
}

llvm::Value* shift_left(Builder& builder, llvm::Value* value, llvm::Value* amount) {
  return zero_if_shifted_out(builder, builder.CreateShl(value, wrapped(builder, amount, value)), amount);
}

llvm::Value* shift_right(Builder& builder, llvm::Value* value, llvm::Value* amount, bool is_signed) {
  if (is_signed)
    return builder.CreateAShr(value, wrapped(builder, at_most(builder, amount, width_of(value) - 1), value));
  return zero_if_shifted_out(builder, builder.CreateLShr(value, wrapped(builder, amount, value)), amount);
}

Values split(Builder& builder, llvm::Value* value, unsigned parts) {
  const unsigned bits = width_of(value) / parts;
  Values result{builder.CreateTrunc(value, builder.getIntNTy(bits))};
  for (unsigned i = 1; i < parts; ++i)
    result.push_back(builder.CreateTrunc(builder.CreateLShr(value, i * bits), builder.getIntNTy(bits)));
  return result;
}

llvm::Value* join(Builder& builder, llvm::ArrayRef<llvm::Value*> parts) {
  const unsigned bits = width_of(parts[0]);
  llvm::Type* whole = builder.getIntNTy(bits * parts.size());
  llvm::Value* result = builder.CreateZExt(parts[0], whole);
  for (unsigned i = 1; i < parts.size(); ++i)
    result = builder.CreateOr(result, builder.CreateShl(builder.CreateZExt(parts[i], whole), i * bits));
  return result;
}

llvm::Value* take_limited_amount(Emitter& emitter, llvm::Value* amount) {
  if (emitter.take("clamp")) return at_most(emitter.builder, amount, 32);
  if (!emitter.take("wrap")) emitter.malformed("this instruction needs .clamp or .wrap");
  return emitter.builder.CreateAnd(amount, 31);
}

std::optional<llvm::Instruction::BinaryOps> take_boolean(Emitter& emitter) {
  constexpr std::array kOperations{llvm::Instruction::And, llvm::Instruction::Or, llvm::Instruction::Xor};
  const auto index = emitter.take_one_of({"and", "or", "xor"});
  if (!index) return std::nullopt;
  return kOperations.at(*index);
}

}  // namespace kernscope::core::emulator::ptx
