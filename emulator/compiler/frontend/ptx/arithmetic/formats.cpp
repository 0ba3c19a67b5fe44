#include "emulator/compiler/frontend/ptx/arithmetic/formats.hpp"

#include <cfloat>
#include <cmath>

#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// An e4m3 number has the bits of a half that is this much smaller, less the top bit of its exponent.
constexpr double kE4M3Scale = 256;

Value* from_half(Builder& builder, Value* bits) {
  return builder.CreateFPExt(builder.CreateBitCast(bits, builder.getHalfTy()), builder.getFloatTy());
}

Value* to_half(Builder& builder, Value* component) {
  return builder.CreateSelect(is_nan(builder, component), builder.getInt16(0x7fff),
                              encode_with_payload(builder, component, Type::F16));
}

Value* from_e4m3(Builder& builder, Value* byte) {
  Value* half = builder.CreateAnd(builder.CreateShl(extend(builder, byte, 16, true), 7), 0xbfff);
  Value* is_not_a_number = builder.CreateICmpEQ(builder.CreateAnd(byte, 0x7f), builder.getInt8(0x7f));
  Value* small = from_half(builder, builder.CreateSelect(is_not_a_number, builder.getInt16(0x7fff), half));
  return builder.CreateFMul(small, real_like(small, kE4M3Scale));
}

Value* to_e4m3(Builder& builder, Value* component) {
  Value* half = to_half(builder, builder.CreateFMul(component, real_like(component, 1 / kE4M3Scale)));
  Value* sign = builder.CreateAnd(builder.CreateLShr(half, 8), 0x80);
  return builder.CreateTrunc(builder.CreateOr(sign, builder.CreateAnd(builder.CreateLShr(half, 7), 0x7f)),
                             builder.getInt8Ty());
}

Value* decode_component(Builder& builder, Value* bits, Type type) {
  switch (type) {
    case Type::E4M3x2: return from_e4m3(builder, bits);
    case Type::E5M2x2: return from_half(builder, join(builder, {builder.getInt8(0), bits}));
    case Type::F16:
    case Type::F16x2: return from_half(builder, bits);
    default: return builder.CreateBitCast(join(builder, {builder.getInt16(0), bits}), builder.getFloatTy());
  }
}

Value* encode_component(Builder& builder, Value* component, Type type) {
  switch (type) {
    case Type::E4M3x2: return to_e4m3(builder, component);
    case Type::E5M2x2: return split(builder, to_half(builder, component), 2)[1];
    case Type::F16:
    case Type::F16x2: return to_half(builder, component);
    case Type::TF32:
      return builder.CreateSelect(is_nan(builder, component), builder.getInt32(0x7fffe000),
                                  to_bits(builder, component));
    default:
      return builder.CreateSelect(is_nan(builder, component), builder.getInt16(0x7fff),
                                  encode_with_payload(builder, component, Type::BF16));
  }
}

}  // namespace

const FloatFormat& format_of(Type type) {
  static constexpr FloatFormat kE4M3{"e4m3", 4, -6, 448};
  static constexpr FloatFormat kE5M2{"e5m2", 3, -14, 57344};
  static constexpr FloatFormat kF16{"f16", 11, -14, 65504};
  static constexpr FloatFormat kBF16{"bf16", 8, -126, 0x1.fep127};
  static constexpr FloatFormat kTF32{"tf32", 11, -126, 0x1.ffcp127};
  static constexpr FloatFormat kF32{"f32", 24, -126, FLT_MAX};
  static constexpr FloatFormat kF64{"f64", 53, -1022, DBL_MAX};
  switch (type) {
    case Type::E4M3x2: return kE4M3;
    case Type::E5M2x2: return kE5M2;
    case Type::F16:
    case Type::F16x2: return kF16;
    case Type::BF16:
    case Type::BF16x2: return kBF16;
    case Type::TF32: return kTF32;
    case Type::F32: return kF32;
    default: return kF64;
  }
}

llvm::Constant* real_like(const Value* model, double number) {
  return llvm::ConstantFP::get(model->getType(), number);
}

Value* is_nan(Builder& builder, Value* value) { return builder.CreateFCmpUNO(value, value); }

Value* magnitude(Builder& builder, Value* value) {
  return builder.CreateUnaryIntrinsic(llvm::Intrinsic::fabs, value);
}

Value* to_bits(Builder& builder, Value* value) {
  return builder.CreateBitCast(value, builder.getIntNTy(width_of(value)));
}

Values decode(Builder& builder, Value* value, Type type) {
  if (kFloats.has(type)) return {value};
  Values components = split(builder, value, components_in(type));
  for (Value*& component : components) component = decode_component(builder, component, type);
  return components;
}

Value* encode(Emitter& emitter, llvm::ArrayRef<Value*> components, Type type) {
  if (type == Type::F64) return components[0];
  if (type == Type::F32) return emitter.canonical(components[0]);
  Values parts;
  for (Value* component : components) parts.push_back(encode_component(emitter.builder, component, type));
  return join(emitter.builder, parts);
}

Value* encode_with_payload(Builder& builder, Value* component, Type type) {
  if (type == Type::F16) return to_bits(builder, builder.CreateFPTrunc(component, builder.getHalfTy()));
  return type == Type::BF16 ? split(builder, to_bits(builder, component), 2)[1] : component;
}

bool take_flush(Emitter& emitter, Type type) {
  constexpr Types kFlushable{Type::F16, Type::F16x2, Type::F32};
  return (kFlushable.has(type) && emitter.take("ftz")) || (type == Type::F32 && emitter.module().target < 20);
}

Value* flush(Builder& builder, Value* component, Type type) {
  Value* least_normal = real_like(component, std::ldexp(1.0, format_of(type).min_exponent));
  Value* is_tiny = builder.CreateFCmpOLT(magnitude(builder, component), least_normal);
  return builder.CreateSelect(is_tiny, builder.CreateCopySign(real_like(component, 0), component), component);
}

Values read_components(Emitter& emitter, std::size_t index, Type type, bool flushes) {
  Values components = decode(emitter.builder, emitter.read(index, type), type);
  if (flushes) {
    for (Value*& component : components) component = flush(emitter.builder, component, type);
  }
  return components;
}

Clamp take_clamp(Emitter& emitter, Type type, bool allows_relu) {
  if ((kFloats | Types{Type::F16, Type::F16x2}).has(type) && emitter.take("sat")) return Clamp::Unit;
  return allows_relu && emitter.take("relu") ? Clamp::NonNegative : Clamp::None;
}

Value* clamp(Builder& builder, Value* component, Clamp kind) {
  if (kind == Clamp::None) return component;
  Value* zero = real_like(component, 0);
  if (kind == Clamp::NonNegative)
    return builder.CreateSelect(builder.CreateFCmpOLE(component, zero), zero, component);
  Value* one = real_like(component, 1);
  Value* positive = builder.CreateSelect(builder.CreateFCmpOGT(component, zero), component, zero);
  return builder.CreateSelect(builder.CreateFCmpOLT(positive, one), positive, one);
}

}  // namespace kernscope::core::emulator::ptx
