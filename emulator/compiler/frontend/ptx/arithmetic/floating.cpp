// Floating-point instructions whose results are exact or correctly rounded, in every format.

#include "emulator/compiler/frontend/ptx/arithmetic/arithmetic.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/families.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/formats.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/rounding.hpp"
#include "emulator/compiler/frontend/ptx/arithmetic/words.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// Each component of the destination comes from that component of the `sources` operands that follow it.
void emit_real_components(Emitter& emitter, Type type, unsigned sources, bool flushes,
                          llvm::function_ref<Value*(Values)> combine) {
  emitter.expect_operands(sources + 1);
  llvm::SmallVector<Values, 2> inputs(components_in(type));
  for (unsigned i = 1; i <= sources; ++i) {
    for (const auto [component, value] : llvm::enumerate(read_components(emitter, i, type, flushes)))
      inputs[component].push_back(value);
  }
  const Values results(llvm::map_range(inputs, combine));
  emitter.write(0, type, encode(emitter, results, type));
}

Rounding take_rounding_of(Emitter& emitter, FloatOperation operation, Type type) {
  if (const auto rounding = take_rounding(emitter)) return *rounding;
  const bool has_default = operation == FloatOperation::Add || operation == FloatOperation::Subtract ||
                           operation == FloatOperation::Multiply;
  const bool old_mad = emitter.instruction.opcode == "mad" && type == Type::F32 &&
                       (emitter.module().target < 20 || emitter.module().version < 32);
  if (!has_default && !old_mad) emitter.malformed("this instruction needs a rounding modifier, such as .rn");
  return Rounding::Nearest;
}

/// An operation with one source too few has 1 as its first.
template <FloatOperation kOperation, unsigned kSources>
void emit_rounded(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const Type type = emitter.take_type(kReals);
  const bool may_fuse = !llvm::is_contained(emitter.instruction.modifiers, "rn");
  const Rounding rounding = take_rounding_of(emitter, kOperation, type);
  if (kHalves.has(type) && rounding != Rounding::Nearest)
    emitter.unsupported("the ISA has only .rn for this type");
  if (type == Type::F64 && emitter.instruction.opcode == "rcp") emitter.take("ftz");  // The GPU ignores it.
  const bool flushes = take_flush(emitter, type);
  const bool clamps =
      type != Type::F64 && kOperation != FloatOperation::Divide && kOperation != FloatOperation::SquareRoot;
  const Clamp kind = clamps ? take_clamp(emitter, type, kSources == 3 && kHalves.has(type)) : Clamp::None;
  emit_real_components(emitter, type, kSources, flushes, [&](Values x) {
    if (kOperation == FloatOperation::Divide && kSources == 1) x.insert(x.begin(), real_like(x[0], 1));
    Value* result = compute(builder, kOperation, x, type, rounding, flushes);
    if (auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(result); operation != nullptr && !may_fuse)
      mark_own_rounding(*operation);
    return clamp(builder, result, kind);
  });
}

template <FloatOperation kOperation, unsigned kSources>
void emit_rounded_or_approximate(Emitter& emitter) {
  if (!emit_if_approximate(emitter)) emit_rounded<kOperation, kSources>(emitter);
}

Value* quiet(Builder& builder, Value* nan) {
  return builder.CreateBitCast(builder.CreateOr(to_bits(builder, nan), std::uint64_t{1} << 51),
                               nan->getType());
}

Value* negation(Builder& builder, Value* value) { return builder.CreateFNeg(value); }

/// The GPU does these as sums, so a NaN does not just change its sign.
template <auto kChange>
void emit_sign_change(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const Type type = emitter.take_type(kReals);
  emit_real_components(emitter, type, 1, take_flush(emitter, type), [&](Values x) {
    Value* result = kChange(builder, x[0]);
    if (type != Type::F64) return result;
    Value* nan = quiet(builder, x[0]);
    return builder.CreateSelect(is_nan(builder, x[0]), nan, result);
  });
}

enum class Extreme : std::uint8_t { Least, Greatest };

Value* extreme(Builder& builder, Extreme which, Value* a, Value* b, bool keeps_nan) {
  const auto of_all = which == Extreme::Least ? llvm::Intrinsic::minimum : llvm::Intrinsic::maximum;
  const auto of_numbers = which == Extreme::Least ? llvm::Intrinsic::minimumnum : llvm::Intrinsic::maximumnum;
  Value* result = builder.CreateBinaryIntrinsic(keeps_nan ? of_all : of_numbers, a, b);
  if (!result->getType()->isDoubleTy()) return result;
  Value* nan = quiet(builder, b);
  return builder.CreateSelect(is_nan(builder, result), nan, result);
}

template <Extreme kWhich>
void emit_real_extreme(Emitter& emitter) {
  Builder& builder = emitter.builder;
  const Type type = emitter.take_type(kReals);
  if (emitter.operand_count() == 4) emitter.unsupported("three sources need sm_100");
  const bool keeps_nan = type != Type::F64 && emitter.take("NaN");
  const bool xor_sign = type != Type::F64 && emitter.take("xorsign");
  if (xor_sign && !emitter.take("abs")) emitter.malformed(".xorsign needs .abs");
  emit_real_components(emitter, type, 2, take_flush(emitter, type), [&](Values x) {
    if (!xor_sign) return extreme(builder, kWhich, x[0], x[1], keeps_nan);
    const Values bits{to_bits(builder, x[0]), to_bits(builder, x[1])};
    const Values sizes{magnitude(builder, x[0]), magnitude(builder, x[1])};
    Value* sign = builder.CreateBitCast(builder.CreateXor(bits[0], bits[1]), x[0]->getType());
    return builder.CreateCopySign(extreme(builder, kWhich, sizes[0], sizes[1], keeps_nan), sign);
  });
}

void emit_copysign(Emitter& emitter) {
  emitter.expect_operands(3);
  const Type type = emitter.take_type(kFloats);
  Value* sign = emitter.read(1, type);
  emitter.write(0, type, emitter.builder.CreateCopySign(emitter.read(2, type), sign));
}

void emit_testp(Emitter& emitter) {
  emitter.expect_operands(2);
  // PTX counts zero as normal.
  const std::array classes{
      llvm::fcFinite,   llvm::fcInf, ~llvm::fcNan, llvm::fcNan, llvm::fcNormal | llvm::fcZero,
      llvm::fcSubnormal};
  const auto test =
      emitter.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (!test) emitter.malformed("testp needs a property to test, such as .finite");
  Value* value = emitter.read(1, emitter.take_type(kFloats));
  emitter.write(0, Type::Pred, emitter.builder.createIsFPClass(value, classes.at(*test)));
}

}  // namespace

std::vector<Opcode> float_opcodes() {
  using enum FloatOperation;
  return {
      {"add", emit_rounded<Add, 2>, kReals},
      {"sub", emit_rounded<Subtract, 2>, kReals},
      {"mul", emit_rounded<Multiply, 2>, kReals},
      {"fma", emit_rounded<MultiplyAdd, 3>, kReals},
      {"mad", emit_rounded<MultiplyAdd, 3>, kFloats},
      {"div", emit_rounded_or_approximate<Divide, 2>, kFloats},
      {"rcp", emit_rounded_or_approximate<Divide, 1>, kFloats},
      {"sqrt", emit_rounded_or_approximate<SquareRoot, 1>, kFloats},
      {"abs", emit_sign_change<magnitude>, kReals},
      {"neg", emit_sign_change<negation>, kReals},
      {"min", emit_real_extreme<Extreme::Least>, kReals},
      {"max", emit_real_extreme<Extreme::Greatest>, kReals},
      {"copysign", emit_copysign},
      {"testp", emit_testp},
  };
}

Value* combine_atomically(Emitter& emitter, std::string_view operation, Type type, Value* old, Value* operand,
                          Value* in_global) {
  Builder& builder = emitter.builder;
  const auto flush_in_global = [&](Value* component) {
    return type == Type::F32 ? choose(builder, in_global, flush(builder, component, type), component)
                             : component;
  };
  Values components = decode(builder, old, type);
  for (const auto [component, other] : llvm::zip(components, decode(builder, operand, type))) {
    if (operation == "add") {
      component = flush_in_global(compute(builder, FloatOperation::Add,
                                          {flush_in_global(component), flush_in_global(other)}, type,
                                          Rounding::Nearest));
    } else {
      component =
          extreme(builder, operation == "min" ? Extreme::Least : Extreme::Greatest, component, other, false);
    }
  }
  if (type == Type::F64) {
    // The memory system's adder passes a NaN on without quieting it.
    for (Value* input : {old, operand})
      components[0] =
          builder.CreateSelect(builder.CreateAnd(in_global, is_nan(builder, input)), input, components[0]);
  }
  return encode(emitter, components, type);
}

}  // namespace kernscope::core::emulator::ptx
