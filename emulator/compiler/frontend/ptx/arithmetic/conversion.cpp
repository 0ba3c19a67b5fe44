// cvt and cvt.pack.

#include <cmath>

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/formats.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/rounding.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

constexpr Types kAllIntegers = kSigned | kUnsigned;
constexpr Types kConvertible = kAllIntegers | kFloats | kHalves | Types{Type::E4M3x2, Type::E5M2x2};

std::optional<Rounding> take_integer_rounding(Emitter& emitter) {
  const auto index = emitter.take_one_of({"rni", "rzi", "rmi", "rpi"});
  if (!index) return std::nullopt;
  return static_cast<Rounding>(*index);
}

/// Whether the .f32 side is flushed. ISA 1.4 did not imply that if the other side has 64 bits.
bool take_single_flush(Emitter& emitter, Type to, Type from) {
  if (to != Type::F32 && from != Type::F32) return false;
  if (emitter.module().version <= 14 && (bits_of(to) == 64 || bits_of(from) == 64))
    return emitter.take("ftz");
  return take_flush(emitter, Type::F32);
}

Value* integer_to_integer(Emitter& emitter, Type to, Type from) {
  Builder& builder = emitter.builder;
  Value* value = emitter.read(1, from);
  if (emitter.take("sat")) {
    const unsigned room = 2 * std::max(bits_of(to), bits_of(from));
    value = saturate(builder, extend(builder, value, room, is_signed(from)), bits_of(to), is_signed(to));
  }
  return extend(builder, value, bits_of(to), is_signed(from));
}

Value* real_to_integer(Emitter& emitter, Type to, Type from) {
  Builder& builder = emitter.builder;
  const auto rounding = take_integer_rounding(emitter);
  if (!rounding) emitter.malformed("a conversion to an integer needs .rni, .rzi, .rmi or .rpi");
  emitter.take("sat");  // It always does.
  Value* value = read_components(emitter, 1, from, take_single_flush(emitter, to, from))[0];
  if (*rounding != Rounding::Zero) value = round_to_integer(builder, value, *rounding);
  Value* result =
      builder.CreateIntrinsic(is_signed(to) ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
                              {emitter.type_of(to), value->getType()}, {value});
  if (from != Type::F64 && bits_of(to) != 64) return result;
  return builder.CreateSelect(is_nan(builder, value), builder.getInt(llvm::APInt::getSignMask(bits_of(to))),
                              result);
}

Value* integer_to_real(Emitter& emitter, Type to, Type from) {
  Builder& builder = emitter.builder;
  const auto rounding = take_rounding(emitter);
  if (!rounding) emitter.malformed("a conversion from an integer needs a rounding modifier, such as .rn");
  take_single_flush(emitter, to, from);  // No integer is subnormal.
  const auto convert = [&](Value* integer, Type type) {
    return builder.CreateCast(is_signed(from) ? llvm::Instruction::SIToFP : llvm::Instruction::UIToFP,
                              integer, emitter.type_of(type));
  };
  Value* value = emitter.read(1, from);
  if (kFloats.has(to) && *rounding == Rounding::Nearest) {
    value = convert(value, to);
  } else if (bits_of(from) < 64) {
    value = round_to(builder, convert(value, bits_of(from) < 32 ? Type::F32 : Type::F64), to, *rounding);
  } else {
    // Each word is exact in a double.
    value = compute(builder, FloatOperation::Add,
                    {convert(builder.CreateAnd(value, 0xffff'ffff'0000'0000), Type::F64),
                     convert(builder.CreateAnd(value, 0xffff'ffff), Type::F64)},
                    to, *rounding);
  }
  value = clamp(builder, value, take_clamp(emitter, to));
  return kFloats.has(to) ? value : encode(emitter, {value}, to);
}

Value* keep_finite(Builder& builder, Value* component, Type type) {
  Value* max = real_like(component, format_of(type).max);
  Value* beyond = builder.CreateFCmpOGT(magnitude(builder, component), max);
  return builder.CreateSelect(beyond, builder.CreateCopySign(max, component), component);
}

/// cvt.rna.tf32.f32 works on the bits, as on the GPU, where a NaN just loses its low ones.
Value* round_ties_away(Emitter& emitter) {
  Builder& builder = emitter.builder;
  constexpr std::uint32_t kLastPlace = 0x2000;
  const auto is_finite = [&](Value* bits) {
    return builder.CreateICmpULT(builder.CreateAnd(bits, 0x7fff'ffff), builder.getInt32(0x7f80'0000));
  };
  Value* bits = to_bits(builder, emitter.read(1, Type::F32));
  Value* raised = builder.CreateAdd(bits, builder.getInt32(kLastPlace / 2));
  bits = builder.CreateAnd(builder.CreateSelect(is_finite(bits), raised, bits), ~(kLastPlace - 1));
  if (!emitter.take("satfinite")) return bits;
  Value* lowered = builder.CreateSub(bits, builder.getInt32(kLastPlace));
  return builder.CreateSelect(is_finite(bits), bits, lowered);
}

/// .relu and .satfinite belong to the small formats, and not to directed roundings or .f64.
bool is_to_small_format(Type to, Type from, std::optional<Rounding> rounding) {
  return !kFloats.has(to) && to != from && (from == Type::F32 || components_in(from) == 2) &&
         (rounding == Rounding::Nearest || rounding == Rounding::Zero);
}

/// Returns whether the conversion is exact. One that narrows must say how.
bool check_narrowing(const Emitter& emitter, Type to, Type from, bool has_rounding, bool stays_finite) {
  const bool narrows =
      bits_of(to) / components_in(to) < bits_of(from) / components_in(from) || to == Type::TF32;
  if (narrows && !has_rounding)
    emitter.malformed("a narrowing conversion needs a rounding modifier, such as .rn");
  if (bits_of(to) / components_in(to) == 8 && !stays_finite)
    emitter.malformed("this conversion needs .satfinite");
  return !narrows && (to == from || bits_of(to) != bits_of(from));
}

Value* real_to_real(Emitter& emitter, Type to, Type from) {
  Builder& builder = emitter.builder;
  if (to == Type::TF32 && from == Type::F32 && emitter.take("rna")) return round_ties_away(emitter);
  if (to == from && kFloats.has(to) && !emitter.has_modifiers_left() && !take_flush(emitter, to))
    return emitter.read(1, from);
  const bool flushes = take_single_flush(emitter, to, from);
  const auto integer_rounding = to == from ? take_integer_rounding(emitter) : std::nullopt;
  const auto rounding = take_rounding(emitter);
  const bool is_small = is_to_small_format(to, from, rounding);
  const bool stays_finite = is_small && emitter.take("satfinite");
  const Clamp kind = take_clamp(emitter, to, is_small);
  const bool is_exact = check_narrowing(emitter, to, from, rounding.has_value(), stays_finite);

  // Against the ISA, the GPU does not flush what it converts to .f16.
  const bool flushes_source = flushes && from == Type::F32 && to != Type::F16;
  Values components;
  for (std::size_t i = emitter.operand_count() - 1; i > 0; --i)
    components.append(read_components(emitter, i, from, flushes_source));
  if (flushes && to == Type::F64) components[0] = emitter.canonical(components[0]);
  for (Value*& component : components) {
    if (integer_rounding) component = round_to_integer(builder, component, *integer_rounding);
    if (stays_finite) component = keep_finite(builder, component, to);
    if (!is_exact || to == Type::F64)
      component = round_to(builder, component, to, rounding.value_or(Rounding::Nearest));
    if (flushes && to == Type::F32) component = flush(builder, component, to);
    component = clamp(builder, component, kind);
  }
  const bool keeps_payload = from == Type::F64 || (from == Type::BF16 && to == Type::F32 && !flushes);
  return keeps_payload ? encode_with_payload(builder, components[0], to) : encode(emitter, components, to);
}

void emit_pack(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const auto narrow = emitter.take_one_of({"u2", "s2", "u4", "s4", "u8", "s8", "u16", "s16"});
  if (!narrow || !emitter.take("sat")) emitter.malformed("cvt.pack needs .sat and a type of 2 to 16 bits");
  const unsigned bits = 2U << (*narrow / 2);
  const Type from = emitter.take_type({Type::S32});
  emitter.expect_operands(bits == 16 ? 3 : 4);
  const auto part = [&](std::size_t index) {
    return extend(builder, saturate(builder, emitter.read(index, from), bits, *narrow % 2 == 1), bits, false);
  };
  Value* packed = extend(builder, join(builder, {part(2), part(1)}), 32, false);
  if (bits < 16)
    packed = builder.CreateOr(packed,
                              builder.CreateShl(emitter.read(3, emitter.take_type({Type::B32})), 2 * bits));
  emitter.write(0, Type::U32, packed);
}

void emit_cvt(Emitter& emitter) {
  if (emitter.take("pack")) {
    emit_pack(emitter);
    return;
  }
  if (emitter.take("rs")) emitter.unsupported("stochastic rounding needs sm_100");

  const Type to = emitter.take_type(kConvertible | Types{Type::TF32});
  const Type from = emitter.take_type(kConvertible);
  const bool packs_two = components_in(to) == 2 && from == Type::F32;
  if (!packs_two && components_in(to) != components_in(from))
    emitter.malformed("there is no conversion between these types");
  emitter.expect_operands(packs_two ? 3 : 2);
  const auto from_integer = kAllIntegers.has(to) ? integer_to_integer : integer_to_real;
  const auto from_real = kAllIntegers.has(to) ? real_to_integer : real_to_real;
  emitter.write(0, to, (kAllIntegers.has(from) ? from_integer : from_real)(emitter, to, from));
}

}  // namespace

std::vector<Opcode> conversion_opcodes() { return {{"cvt", emit_cvt}}; }

}  // namespace kernscope::core::emulator::ptx
