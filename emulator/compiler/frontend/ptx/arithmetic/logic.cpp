// Bitwise logic and shifts.

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using BinaryOps = llvm::Instruction::BinaryOps;

constexpr Types kLogicTypes = kBitTypes | Types{Type::Pred};

template <BinaryOps kOperation>
void emit_bitwise(Emitter& emitter) {
  emitter.expect_operands(3);
  const Type type = emitter.take_type(kLogicTypes);
  Value* left = emitter.read(1, type);
  emitter.write(0, type, emitter.builder.CreateBinOp(kOperation, left, emitter.read(2, type)));
}

void emit_not(Emitter& emitter) {
  emitter.expect_operands(2);
  const Type type = emitter.take_type(kLogicTypes);
  emitter.write(0, type, emitter.builder.CreateNot(emitter.read(1, type)));
}

void emit_cnot(Emitter& emitter) {
  emitter.expect_operands(2);
  const Type type = emitter.take_type(kBitTypes);
  Value* is_zero = emitter.builder.CreateIsNull(emitter.read(1, type));
  emitter.write(0, type, emitter.builder.CreateZExt(is_zero, emitter.type_of(type)));
}

/// The function with this truth table; the first input picks the table's half.
Value* from_truth_table(Builder& builder, unsigned table, llvm::ArrayRef<Value*> inputs) {
  if (inputs.empty()) return builder.getInt32(table != 0 ? UINT32_MAX : 0);
  const unsigned half = 1U << (inputs.size() - 1);
  const unsigned ones = (1U << half) - 1;
  const unsigned low = table & ones;
  const unsigned high = table >> half;
  Value* if_clear = from_truth_table(builder, low, inputs.drop_front());
  if (high == low) return if_clear;
  if (high == (low ^ ones)) return builder.CreateXor(inputs[0], if_clear);
  Value* if_set = from_truth_table(builder, high, inputs.drop_front());
  // The third term changes no value. It keeps a bit defined where both halves agree.
  return builder.CreateOr({builder.CreateAnd(inputs[0], if_set),
                           builder.CreateAnd(builder.CreateNot(inputs[0]), if_clear),
                           builder.CreateAnd(if_set, if_clear)});
}

void emit_lop3(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const Type type = emitter.take_type({Type::B32});
  const auto boolean = take_boolean(emitter);
  emitter.expect_operands(boolean ? 6 : 5);
  Value* result = from_truth_table(builder, emitter.constant(4) & 0xff,
                                   {emitter.read(1, type), emitter.read(2, type), emitter.read(3, type)});
  if (!boolean) {
    emitter.write(0, type, result);
    return;
  }
  const auto [word, predicate] = emitter.pair(0);
  Value* other = emitter.read(5, Type::Pred);
  emitter.write(word, type, result);
  emitter.write(predicate, Type::Pred, builder.CreateBinOp(*boolean, builder.CreateIsNotNull(result), other));
}

void emit_shl(Emitter& emitter) {
  emitter.expect_operands(3);
  const Type type = emitter.take_type(kBitTypes);
  Value* value = emitter.read(1, type);
  emitter.write(0, type, shift_left(emitter.builder, value, emitter.read(2, Type::U32)));
}

void emit_shr(Emitter& emitter) {
  emitter.expect_operands(3);
  const Type type = emitter.take_type(kBitTypes | kIntegers);
  Value* value = emitter.read(1, type);
  emitter.write(0, type, shift_right(emitter.builder, value, emitter.read(2, Type::U32), is_signed(type)));
}

void emit_funnel_shift(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(4);
  const Type type = emitter.take_type({Type::B32});
  const bool left = emitter.take("l");
  if (!left && !emitter.take("r")) emitter.malformed("shf needs .l or .r");
  Value* low = emitter.read(1, type);
  Value* high = emitter.read(2, type);
  Value* amount = take_limited_amount(emitter, emitter.read(3, Type::U32));
  Value* shifted = builder.CreateIntrinsic(left ? llvm::Intrinsic::fshl : llvm::Intrinsic::fshr,
                                           {low->getType()}, {high, low, amount});
  Value* whole_word = builder.CreateICmpEQ(amount, builder.getInt32(32));
  emitter.write(0, type, choose(builder, whole_word, left ? low : high, shifted));
}

}  // namespace

std::vector<Opcode> logic_opcodes() {
  return {
      {"and", emit_bitwise<BinaryOps::And>},
      {"or", emit_bitwise<BinaryOps::Or>},
      {"xor", emit_bitwise<BinaryOps::Xor>},
      {"not", emit_not},
      {"cnot", emit_cnot},
      {"lop3", emit_lop3},
      {"shl", emit_shl},
      {"shr", emit_shr},
      {"shf", emit_funnel_shift},
  };
}

}  // namespace kernscope::core::emulator::ptx
