// Counting and finding bits, and moving fields and bytes.

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

constexpr Types kLongBitTypes{Type::B32, Type::B64};

Value* count_ones(Builder& builder, Value* value) {
  return extend(builder, builder.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, value), 32, false);
}

Value* count_leading_zeros(Builder& builder, Value* value) {
  return extend(builder, builder.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, value, builder.getFalse()), 32,
                false);
}

template <auto kCount>
void emit_count(Emitter& emitter) {
  emitter.expect_operands(2);
  emitter.write(0, Type::U32, kCount(emitter.builder, emitter.read(1, emitter.take_type(kLongBitTypes))));
}

void emit_brev(Emitter& emitter) {
  emitter.expect_operands(2);
  const Type type = emitter.take_type(kLongBitTypes);
  emitter.write(0, type,
                emitter.builder.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, emitter.read(1, type)));
}

void emit_bfind(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(2);
  const Type type = emitter.take_type(kWordsAndLongs);
  const unsigned top = bits_of(type) - 1;
  Value* value = emitter.read(1, type);
  if (is_signed(type)) value = builder.CreateXor(value, builder.CreateAShr(value, top));
  Value* zeros = count_leading_zeros(builder, value);
  emitter.write(0, Type::U32,
                emitter.take("shiftamt")
                    ? builder.CreateSelect(builder.CreateIsNull(value), builder.getInt32(UINT32_MAX), zeros)
                    : builder.CreateSub(builder.getInt32(top), zeros));
}

/// The position of the `rank`th set bit, counting from 1, by binary search.
Value* find_set_bit(Builder& builder, Value* bits, Value* rank) {
  Value* position = builder.getInt32(0);
  for (unsigned step = 16; step > 0; step /= 2) {
    Value* further = builder.CreateAdd(position, builder.getInt32(step));
    Value* below =
        builder.CreateAnd(bits, builder.CreateNot(builder.CreateShl(integer_like(bits, -1), further)));
    position =
        builder.CreateSelect(builder.CreateICmpULT(count_ones(builder, below), rank), further, position);
  }
  return position;
}

void emit_fns(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(4);
  const Type type = emitter.take_type({Type::B32});
  Value* mask = emitter.read(1, type);
  Value* base = emitter.read(2, Type::U32);
  Value* offset = emitter.read(3, Type::S32);
  // A search downwards is one upwards in the mirror image.
  Value* down = builder.CreateIsNeg(offset);
  Value* home = choose(builder, down, builder.getInt32(31), builder.getInt32(0));
  mask = choose(builder, down, builder.CreateUnaryIntrinsic(llvm::Intrinsic::bitreverse, mask), mask);
  Value* only_base = builder.CreateIsNull(offset);
  Value* window = choose(builder, only_base, builder.getInt32(1), builder.getInt32(UINT32_MAX));
  Value* bits = builder.CreateAnd(mask, shift_left(builder, window, builder.CreateXor(base, home)));
  Value* rank = choose(builder, down, builder.CreateNeg(offset), offset);
  rank = choose(builder, only_base, builder.getInt32(1), rank);
  Value* position = builder.CreateXor(find_set_bit(builder, bits, rank), home);
  Value* found = builder.CreateICmpULE(rank, count_ones(builder, bits));
  emitter.write(0, type, builder.CreateSelect(found, position, builder.getInt32(UINT32_MAX)));
}

Value* low_bits(Builder& builder, llvm::Type* type, Value* count) {
  return builder.CreateNot(shift_left(builder, llvm::Constant::getAllOnesValue(type), count));
}

/// `start` and `length` are at most the width.
Value* extract(Builder& builder, Value* value, Value* start, Value* length, bool is_signed) {
  if (!is_signed) {
    Value* shifted = shift_right(builder, value, start, false);
    return builder.CreateAnd(shifted, low_bits(builder, value->getType(), length));
  }
  const unsigned bits = width_of(value);
  Value* above =
      builder.CreateSub(builder.getInt32(bits), at_most(builder, builder.CreateAdd(start, length), bits));
  Value* at_top = shift_left(builder, value, above);
  Value* field = shift_right(builder, at_top, builder.CreateAdd(above, start), true);
  return choose(builder, builder.CreateIsNull(length), integer_like(value, 0), field);
}

/// A field's start or length. The ISA allows 0 to 255; the GPU ignores higher bits only in the 32-bit forms.
Value* read_extent(Emitter& emitter, std::size_t index, Type type) {
  Value* extent = emitter.read(index, Type::U32);
  if (bits_of(type) == 32) extent = emitter.builder.CreateAnd(extent, 0xff);
  return at_most(emitter.builder, extent, bits_of(type));
}

void emit_bfe(Emitter& emitter) {
  emitter.expect_operands(4);
  const Type type = emitter.take_type(kWordsAndLongs);
  Value* value = emitter.read(1, type);
  Value* start = read_extent(emitter, 2, type);
  emitter.write(0, type,
                extract(emitter.builder, value, start, read_extent(emitter, 3, type), is_signed(type)));
}

void emit_bfi(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(5);
  const Type type = emitter.take_type(kLongBitTypes);
  Value* start = read_extent(emitter, 3, type);
  Value* mask =
      shift_left(builder, low_bits(builder, emitter.type_of(type), read_extent(emitter, 4, type)), start);
  Value* field = builder.CreateAnd(shift_left(builder, emitter.read(1, type), start), mask);
  Value* rest = emitter.read(2, type);
  emitter.write(0, type, builder.CreateOr(field, builder.CreateAnd(rest, builder.CreateNot(mask))));
}

void emit_szext(Emitter& emitter) {
  emitter.expect_operands(3);
  const Type type = emitter.take_type(kWords);
  Value* length = take_limited_amount(emitter, emitter.read(2, Type::U32));
  emitter.write(
      0, type,
      extract(emitter.builder, emitter.read(1, type), emitter.builder.getInt32(0), length, is_signed(type)));
}

void emit_bmsk(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(3);
  const Type type = emitter.take_type({Type::B32});
  Value* start = emitter.read(1, type);
  if (llvm::is_contained(emitter.instruction.modifiers, "wrap")) start = builder.CreateAnd(start, 31);
  Value* length = take_limited_amount(emitter, emitter.read(2, type));
  emitter.write(0, type, shift_left(builder, low_bits(builder, emitter.type_of(type), length), start));
}

/// A nibble for each byte of prmt's result. A mode has four such selectors, of which operand c picks one.
Value* take_selector(Emitter& emitter, Value* control) {
  constexpr std::array<std::uint64_t, 6> kSelectors{0x6543'5432'4321'3210, 0x0123'7012'6701'5670,
                                                    0x3333'2222'1111'0000, 0x3333'3222'3211'3210,
                                                    0x3210'2210'1110'0000, 0x3232'1010'3232'1010};
  const auto mode = emitter.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  if (!mode) return control;
  Builder& builder = emitter.builder;
  Value* start = builder.CreateShl(builder.CreateAnd(control, 3), 4);
  return builder.CreateLShr(builder.getInt64(kSelectors.at(*mode)), extend(builder, start, 64, false));
}

void emit_prmt(Emitter& emitter) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(4);
  const Type type = emitter.take_type({Type::B32});
  Value* source = join(builder, {emitter.read(1, type), emitter.read(2, type)});
  Value* selector = extend(builder, take_selector(emitter, emitter.read(3, type)), 64, false);
  Values bytes;
  for (unsigned i = 0; i < 4; ++i) {
    Value* nibble = builder.CreateLShr(selector, 4 * i);
    Value* start = builder.CreateShl(builder.CreateAnd(nibble, 7), 3);
    Value* byte = builder.CreateTrunc(builder.CreateLShr(source, start), builder.getInt8Ty());
    Value* only_sign = builder.CreateIsNotNull(builder.CreateAnd(nibble, 8));
    bytes.push_back(choose(builder, only_sign, builder.CreateAShr(byte, 7), byte));
  }
  emitter.write(0, type, join(builder, bytes));
}

}  // namespace

std::vector<Opcode> bit_field_opcodes() {
  return {
      {"popc", emit_count<count_ones>},
      {"clz", emit_count<count_leading_zeros>},
      {"brev", emit_brev},
      {"bfind", emit_bfind},
      {"fns", emit_fns},
      {"bfe", emit_bfe},
      {"bfi", emit_bfi},
      {"szext", emit_szext},
      {"bmsk", emit_bmsk},
      {"prmt", emit_prmt},
  };
}

}  // namespace kernscope::core::emulator::ptx
