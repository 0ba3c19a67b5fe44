// Integer arithmetic, with its carry chains and dot products.

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using BinaryOps = llvm::Instruction::BinaryOps;

constexpr Types kIntegersAndPairs = kIntegers | Types{Type::U16x2, Type::S16x2};
constexpr Types kSignedIntegers{Type::S16, Type::S32, Type::S64};

enum class Carry : std::uint8_t { Ignored, Added };

/// The GPU subtracts by adding the complement, so after a subtraction its flag means "no borrow". That shows
/// when a chain mixes sums and differences.
Value* sum_with_carry(Emitter& emitter, BinaryOps operation, Value* left, Value* right, Carry carry,
                      bool sets_carry) {
  Builder& builder = emitter.builder;
  const bool subtracts = operation == BinaryOps::Sub;
  Value* addend = subtracts ? builder.CreateNot(right) : right;
  Value* carry_in = builder.getInt1(subtracts);
  if (carry == Carry::Added) carry_in = builder.CreateLoad(builder.getInt1Ty(), emitter.carry_flag());
  Value* sum =
      builder.CreateAdd(builder.CreateAdd(left, addend), builder.CreateZExt(carry_in, left->getType()));
  if (sets_carry) {
    builder.CreateStore(
        choose(builder, carry_in, builder.CreateICmpULE(sum, left), builder.CreateICmpULT(sum, left)),
        emitter.carry_flag());
  }
  return sum;
}

/// The last step of the instructions that add, with their .cc and .sat.
Value* take_sum(Emitter& emitter, Type type, BinaryOps operation, Value* left, Value* right, Carry carry) {
  Builder& builder = emitter.builder;
  const bool sets_carry = kWordsAndLongs.has(type) && emitter.take("cc");
  if (sets_carry || carry == Carry::Added)
    return sum_with_carry(emitter, operation, left, right, carry, sets_carry);
  if (type == Type::S32 && emitter.take("sat")) {
    return builder.CreateBinaryIntrinsic(
        operation == BinaryOps::Sub ? llvm::Intrinsic::ssub_sat : llvm::Intrinsic::sadd_sat, left, right);
  }
  return builder.CreateBinOp(operation, left, right);
}

/// `d, a, b`, where each component of d comes from that component of a and b.
void emit_by_component(Emitter& emitter, Type type, llvm::function_ref<Value*(Value*, Value*)> combine) {
  emitter.expect_operands(3);
  Values components = split(emitter.builder, emitter.read(1, type), components_in(type));
  const Values right = split(emitter.builder, emitter.read(2, type), components_in(type));
  for (std::size_t i = 0; i < components.size(); ++i) components[i] = combine(components[i], right[i]);
  emitter.write(0, type, join(emitter.builder, components));
}

template <BinaryOps kOperation, Carry kCarry = Carry::Ignored>
void emit_sum(Emitter& emitter) {
  const Type type = emitter.take_type(kIntegersAndPairs);
  emit_by_component(emitter, type, [&](Value* left, Value* right) {
    return take_sum(emitter, type, kOperation, left, right, kCarry);
  });
}

struct Product {
  Value* value;
  Type type;
};

Product take_product(Emitter& emitter, Type type) {
  Builder& builder = emitter.builder;
  Value* left = emitter.read(1, type);
  Value* right = emitter.read(2, type);
  if (emitter.take("lo")) return {builder.CreateMul(left, right), type};
  const unsigned bits = bits_of(type);
  left = extend(builder, left, 2 * bits, is_signed(type));
  Value* whole = builder.CreateMul(left, extend(builder, right, 2 * bits, is_signed(type)));
  if (emitter.take("hi")) return {split(builder, whole, 2)[1], type};
  if (bits == 64 || !emitter.take("wide"))
    emitter.malformed("an integer product needs .lo, .hi or, below 64 bits, .wide");
  if (bits == 16) return {whole, is_signed(type) ? Type::S32 : Type::U32};
  return {whole, is_signed(type) ? Type::S64 : Type::U64};
}

Product take_product24(Emitter& emitter, Type type) {
  Builder& builder = emitter.builder;
  const auto factor = [&](std::size_t index) {
    Value* low_bits = builder.CreateTrunc(emitter.read(index, type), builder.getIntNTy(24));
    return extend(builder, low_bits, 64, is_signed(type));
  };
  Value* left = factor(1);
  Value* whole = builder.CreateMul(left, factor(2));
  if (emitter.take("hi")) {
    whole = builder.CreateLShr(whole, 16);
  } else if (!emitter.take("lo")) {
    emitter.malformed("a 24-bit product needs .lo or .hi");
  }
  return {builder.CreateTrunc(whole, builder.getInt32Ty()), type};
}

template <auto kTakeProduct>
void emit_product(Emitter& emitter) {
  emitter.expect_operands(3);
  const Product product = kTakeProduct(emitter, emitter.take_type(kIntegers));
  emitter.write(0, product.type, product.value);
}

template <auto kTakeProduct, Carry kCarry = Carry::Ignored>
void emit_product_sum(Emitter& emitter) {
  emitter.expect_operands(4);
  const auto [product, type] = kTakeProduct(emitter, emitter.take_type(kIntegers));
  emitter.write(0, type, take_sum(emitter, type, BinaryOps::Add, product, emitter.read(3, type), kCarry));
}

void emit_sad(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(4);
  const Type type = emitter.take_type(kIntegers);
  Value* left = emitter.read(1, type);
  Value* right = emitter.read(2, type);
  Value* less = is_signed(type) ? builder.CreateICmpSLT(left, right) : builder.CreateICmpULT(left, right);
  Value* difference = builder.CreateSub(left, right);
  Value* distance = builder.CreateSelect(less, builder.CreateNeg(difference), difference);
  emitter.write(0, type, builder.CreateAdd(distance, emitter.read(3, type)));
}

template <BinaryOps kIfSigned, BinaryOps kIfUnsigned>
void emit_division(Emitter& emitter) {
  const Type type = emitter.take_type(kIntegers);
  emit_by_component(emitter, type, [&](Value* left, Value* right) {
    // The builder would fold a constant division by zero to poison.
    return emitter.builder.Insert(
        llvm::BinaryOperator::Create(is_signed(type) ? kIfSigned : kIfUnsigned, left, right));
  });
}

void emit_abs(Emitter& emitter) {
  emitter.expect_operands(2);
  const Type type = emitter.take_type(kSignedIntegers);
  emitter.write(0, type,
                emitter.builder.CreateBinaryIntrinsic(llvm::Intrinsic::abs, emitter.read(1, type),
                                                      emitter.builder.getFalse()));
}

void emit_neg(Emitter& emitter) {
  emitter.expect_operands(2);
  const Type type = emitter.take_type(kSignedIntegers);
  emitter.write(0, type, emitter.builder.CreateNeg(emitter.read(1, type)));
}

template <llvm::Intrinsic::ID kIfSigned, llvm::Intrinsic::ID kIfUnsigned>
void emit_extreme(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const Type type = emitter.take_type(kIntegersAndPairs);
  const bool relu = is_signed(type) && emitter.take("relu");
  emit_by_component(emitter, type, [&](Value* left, Value* right) {
    Value* result = builder.CreateBinaryIntrinsic(is_signed(type) ? kIfSigned : kIfUnsigned, left, right);
    return relu ? builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, result, integer_like(result, 0))
                : result;
  });
}

/// The `kTerms` parts of a, times as many bytes of b.
template <unsigned kTerms>
void emit_dot_product(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(4);
  const Type left_type = emitter.take_type(kWords);
  const Type right_type = emitter.take_type(kWords);
  const std::optional<std::size_t> half = kTerms == 2 ? emitter.take_one_of({"lo", "hi"}) : 0;
  if (!half) emitter.malformed("dp2a needs .lo or .hi");
  const Values left = split(builder, emitter.read(1, left_type), kTerms);
  const Values right = split(builder, emitter.read(2, right_type), 4);
  Value* sum = emitter.read(3, Type::U32);
  for (unsigned i = 0; i < kTerms; ++i) {
    Value* factor = extend(builder, left[i], 32, is_signed(left_type));
    Value* byte = extend(builder, right[2 * *half + i], 32, is_signed(right_type));
    sum = builder.CreateAdd(sum, builder.CreateMul(factor, byte));
  }
  emitter.write(0, Type::U32, sum);
}

}  // namespace

std::vector<Opcode> integer_opcodes() {
  return {
      {"add", emit_sum<BinaryOps::Add>, kIntegersAndPairs},
      {"sub", emit_sum<BinaryOps::Sub>, kIntegers},
      {"addc", emit_sum<BinaryOps::Add, Carry::Added>, kWordsAndLongs},
      {"subc", emit_sum<BinaryOps::Sub, Carry::Added>, kWordsAndLongs},
      {"mul", emit_product<take_product>, kIntegers},
      {"mul24", emit_product<take_product24>, kWords},
      {"mad", emit_product_sum<take_product>, kIntegers},
      {"madc", emit_product_sum<take_product, Carry::Added>, kWordsAndLongs},
      {"mad24", emit_product_sum<take_product24>, kWords},
      {"sad", emit_sad, kIntegers},
      {"div", emit_division<BinaryOps::SDiv, BinaryOps::UDiv>, kIntegers},
      {"rem", emit_division<BinaryOps::SRem, BinaryOps::URem>, kIntegers},
      {"abs", emit_abs, kSignedIntegers},
      {"neg", emit_neg, kSignedIntegers},
      {"min", emit_extreme<llvm::Intrinsic::smin, llvm::Intrinsic::umin>, kIntegersAndPairs},
      {"max", emit_extreme<llvm::Intrinsic::smax, llvm::Intrinsic::umax>, kIntegersAndPairs},
      {"dp4a", emit_dot_product<4>, kWords},
      {"dp2a", emit_dot_product<2>, kWords},
  };
}

}  // namespace kernscope::core::emulator::ptx
