// The instructions that the ISA defines only to within an error bound. They get a result that is as near to
// the true one as the format allows, so its last bits can differ from a GPU's.

#include <cmath>
#include <numbers>

#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/formats.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/rounding.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Function = Value* (*)(Builder&, Value*);

template <llvm::Intrinsic::ID kIntrinsic>
Value* intrinsic(Builder& builder, Value* x) {
  return builder.CreateUnaryIntrinsic(kIntrinsic, x);
}

Value* reciprocal(Builder& builder, Value* x) { return builder.CreateFDiv(real_like(x, 1), x); }

Value* root(Builder& builder, Value* x) {
  Value* single = builder.CreateFPTrunc(x, builder.getFloatTy());
  return compute(builder, FloatOperation::SquareRoot, {single}, Type::F32, Rounding::Nearest);
}

Value* reciprocal_root(Builder& builder, Value* x) {
  return reciprocal(builder, intrinsic<llvm::Intrinsic::sqrt>(builder, x));
}

/// Every expf() comes here, so this is a Taylor series that LLVM can vectorise, and not a library call.
Value* power_of_two(Builder& builder, Value* x) {
  constexpr int kDegree = 9;
  constexpr double kBeyondFloats = 200;
  for (const double bound : {kBeyondFloats, -kBeyondFloats}) {
    Value* beyond = builder.CreateFCmp(bound > 0 ? llvm::CmpInst::FCMP_OGT : llvm::CmpInst::FCMP_OLT, x,
                                       real_like(x, bound));
    x = builder.CreateSelect(beyond, real_like(x, bound), x);
  }
  // This sum rounds x to an integer, and leaves that with a double's exponent bias in its lowest bits.
  Value* shifter = real_like(x, 0x1.8p52 + 1023);
  Value* biased = builder.CreateFAdd(x, shifter);
  Value* fraction = builder.CreateFSub(x, builder.CreateFSub(biased, shifter));
  std::array<double, kDegree + 1> coefficients{1};
  for (int i = 1; i <= kDegree; ++i) coefficients.at(i) = coefficients.at(i - 1) * std::numbers::ln2 / i;
  Value* sum = real_like(x, coefficients.back());
  for (int i = kDegree - 1; i >= 0; --i)
    sum = builder.CreateFAdd(builder.CreateFMul(sum, fraction), real_like(x, coefficients.at(i)));
  Value* scale = builder.CreateBitCast(builder.CreateShl(to_bits(builder, biased), 52), x->getType());
  return builder.CreateFMul(sum, scale);
}

/// The .ftz.f64 forms read and write only the upper words.
Value* in_upper_word(Builder& builder, Function function, Value* x) {
  const auto upper_word = [&](Value* value) {
    Value* bits = builder.CreateAnd(to_bits(builder, value), 0xffff'ffff'0000'0000);
    return flush(builder, builder.CreateBitCast(bits, value->getType()), Type::F64);
  };
  Value* result = upper_word(function(builder, upper_word(x)));
  Value* nan = builder.CreateBitCast(builder.getInt64(0x7fff'ffff'0000'0000), x->getType());
  return builder.CreateSelect(is_nan(builder, result), nan, result);
}

void emit_unary(Emitter& emitter, Function function, Type type) {
  emitter.expect_operands(2);
  const bool gross = type == Type::F64 && emitter.take("ftz");
  const bool flushes =
      take_flush(emitter, type) || (emitter.instruction.opcode == "ex2" && emitter.take("ftz"));
  const std::string name =
      emitter.instruction.opcode + (gross ? ".approx.ftz." : ".approx.") + std::string(format_of(type).name);
  Values components = read_components(emitter, 1, type, flushes);
  for (Value*& component : components) {
    component =
        call_opaque(emitter.builder, name, component->getType(), {component}, [&](Builder& body, Values x) {
          if (gross) return in_upper_word(body, function, x[0]);
          return round_to(body, function(body, body.CreateFPExt(x[0], body.getDoubleTy())), type,
                          Rounding::Nearest);
        });
    if (flushes) component = flush(emitter.builder, component, type);
  }
  emitter.write(0, type, encode(emitter, components, type));
}

template <Function kFunction>
void emit_function(Emitter& emitter) {
  if (!emitter.take("approx")) emitter.malformed("this instruction needs .approx");
  emit_unary(emitter, kFunction, emitter.take_type(kFloats | kHalves));
}

void emit_quotient(Emitter& emitter, bool full_range) {
  Builder& builder = emitter.builder;
  emitter.expect_operands(3);
  const Type type = emitter.take_type({Type::F32});
  const bool flushes = take_flush(emitter, type);
  Value* dividend = read_components(emitter, 1, type, flushes)[0];
  Value* divisor = read_components(emitter, 2, type, flushes)[0];
  if (!full_range) {
    // The GPU multiplies by a reciprocal, which is 0 if it would be subnormal.
    Value* too_large = builder.CreateFCmpOGT(magnitude(builder, divisor), real_like(divisor, 0x1p126));
    divisor = builder.CreateSelect(too_large, builder.CreateCopySign(real_like(divisor, HUGE_VAL), divisor),
                                   divisor);
  }
  const std::string name =
      std::string(full_range ? "div.full" : "div.approx") + (flushes ? ".ftz.f32" : ".f32");
  Value* quotient = call_opaque(
      builder, name, dividend->getType(), {dividend, divisor}, [&](Builder& body, const Values& x) {
        return compute(body, FloatOperation::Divide, x, type, Rounding::Nearest, flushes);
      });
  emitter.write(0, type, emitter.canonical(quotient));
}

}  // namespace

bool emit_if_approximate(Emitter& emitter) {
  const Instruction& instruction = emitter.instruction;
  if (instruction.opcode == "div" && emitter.take("full")) {
    emit_quotient(emitter, true);
    return true;
  }
  if (!emitter.take("approx")) return false;
  if (instruction.opcode == "div") {
    emit_quotient(emitter, false);
  } else if (instruction.opcode == "rcp") {
    emit_unary(emitter, reciprocal, emitter.take_type(kFloats));
  } else {
    emit_unary(emitter, root, emitter.take_type({Type::F32}));
  }
  return true;
}

std::vector<Opcode> approximation_opcodes() {
  constexpr Types kSingle{Type::F32};
  return {
      {"rsqrt", emit_function<reciprocal_root>, kFloats},
      {"sin", emit_function<intrinsic<llvm::Intrinsic::sin>>, kSingle},
      {"cos", emit_function<intrinsic<llvm::Intrinsic::cos>>, kSingle},
      {"lg2", emit_function<intrinsic<llvm::Intrinsic::log2>>, kSingle},
      {"ex2", emit_function<power_of_two>, kSingle | kHalves},
      {"tanh", emit_function<intrinsic<llvm::Intrinsic::tanh>>, kSingle | kHalves},
  };
}

}  // namespace kernscope::core::emulator::ptx
