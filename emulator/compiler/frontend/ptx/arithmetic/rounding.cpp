// Rounding to nearest in .f32 and .f64 is the host's own. Every other result below .f64 is worked out in a
// double that rounds as the exact value would, and then rounded once. Directed .f64 is left to the runtime.

#include "emulator/compiler/frontend/ptx/arithmetic/rounding.hpp"

#include <fmt/format.h>
#include <llvm/IR/Module.h>

#include <bit>
#include <cfloat>
#include <cmath>

#include "emulator/compiler/frontend/ptx/arithmetic/formats.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

// In the order of the enumerations.
constexpr std::array<std::string_view, 4> kRoundingNames{"rn", "rz", "rm", "rp"};
constexpr std::array<std::string_view, 6> kOperationNames{"add", "sub", "mul", "fma", "div", "sqrt"};

/// As PTX would spell it, with the operands' type only if that is wider than a component.
std::string spelling(std::string_view opcode, Rounding rounding, bool flushes, Type type,
                     const Value* operand) {
  const bool from_double = type != Type::F64 && operand->getType()->isDoubleTy();
  return fmt::format("{}.{}{}.{}{}", opcode, kRoundingNames.at(static_cast<std::size_t>(rounding)),
                     flushes ? ".ftz" : "", format_of(type).name, from_double ? ".f64" : "");
}

Value* to_nearest(Builder& builder, FloatOperation operation, llvm::ArrayRef<Value*> x) {
  switch (operation) {
    case FloatOperation::Add: return builder.CreateFAdd(x[0], x[1]);
    case FloatOperation::Subtract: return builder.CreateFSub(x[0], x[1]);
    case FloatOperation::Multiply: return builder.CreateFMul(x[0], x[1]);
    case FloatOperation::MultiplyAdd: return builder.CreateFMA(x[0], x[1], x[2]);
    case FloatOperation::Divide: return builder.CreateFDiv(x[0], x[1]);
    case FloatOperation::SquareRoot: break;
  }
  Value* root = builder.CreateUnaryIntrinsic(llvm::Intrinsic::sqrt, x[0]);
  // The sign is already right. But LLVM drops the choice of the canonical NaN if it comes straight after a
  // root.
  return root->getType()->isFloatTy() ? builder.CreateCopySign(root, x[0]) : root;
}

/// The sum of two doubles, or if that is inexact, its neighbour with an odd last bit.
Value* sum_to_odd(Builder& builder, Value* a, Value* b) {
  Value* sum = builder.CreateFAdd(a, b);
  Value* b_part = builder.CreateFSub(sum, a);
  Value* a_error = builder.CreateFSub(a, builder.CreateFSub(sum, b_part));
  Value* error = builder.CreateFAdd(a_error, builder.CreateFSub(b, b_part));
  Value* bits = to_bits(builder, sum);
  Value* overshot = builder.CreateLShr(builder.CreateXor(bits, to_bits(builder, error)), 63);
  Value* odd = builder.CreateBitCast(builder.CreateOr(builder.CreateSub(bits, overshot), 1), sum->getType());
  return builder.CreateSelect(builder.CreateFCmpONE(error, real_like(error, 0)), odd, sum);
}

/// A product of floats is exact in a double, and a quotient or root never lands on a tie or a float by
/// chance.
Value* in_double(Builder& builder, FloatOperation operation, Values x, Rounding rounding) {
  for (Value*& value : x) value = builder.CreateFPExt(value, builder.getDoubleTy());
  switch (operation) {
    case FloatOperation::Add: break;
    case FloatOperation::Subtract: x[1] = builder.CreateFNeg(x[1]); break;
    case FloatOperation::MultiplyAdd: x = {builder.CreateFMul(x[0], x[1]), x[2]}; break;
    default: return to_nearest(builder, operation, x);
  }
  if (rounding != Rounding::Down) return sum_to_odd(builder, x[0], x[1]);
  // Terms that cancel give -0 in this direction.
  Value* negated = builder.CreateFNeg(x[0]);
  return builder.CreateFNeg(sum_to_odd(builder, negated, builder.CreateFNeg(x[1])));
}

/// Beyond the format's range on the side of `sign`, a finite value becomes infinite or the last finite one.
Value* limit(Builder& builder, Value* value, double sign, double max, bool to_infinity) {
  Value* outwards = sign < 0 ? builder.CreateFNeg(value) : value;
  Value* overflows = builder.CreateFCmpOGT(outwards, real_like(value, max));
  if (!to_infinity)
    overflows = builder.CreateAnd(overflows, builder.CreateFCmpOLT(outwards, real_like(value, HUGE_VAL)));
  return builder.CreateSelect(overflows, real_like(value, sign * (to_infinity ? HUGE_VAL : max)), value);
}

/// The nearest float, or its neighbour if that lies on the wrong side of the value.
Value* to_single_directed(Builder& builder, Value* value, Rounding rounding) {
  Value* nearest = builder.CreateFPTrunc(value, builder.getFloatTy());
  Value* back = builder.CreateFPExt(nearest, value->getType());
  Value* bits = to_bits(builder, nearest);
  Value* is_wrong =
      rounding == Rounding::Zero
          ? builder.CreateFCmpOGT(magnitude(builder, back), magnitude(builder, value))
          : builder.CreateFCmp(rounding == Rounding::Up ? llvm::CmpInst::FCMP_OLT : llvm::CmpInst::FCMP_OGT,
                               back, value);
  Value* step = builder.getInt32(-1U);
  if (rounding != Rounding::Zero)
    step = builder.CreateOr(builder.CreateAShr(rounding == Rounding::Up ? bits : builder.CreateNot(bits), 31),
                            1);
  return builder.CreateBitCast(builder.CreateSelect(is_wrong, builder.CreateAdd(bits, step), bits),
                               nearest->getType());
}

/// Scales a double so that the format's last place is 1, rounds it to an integer, and scales it back.
Value* narrow(Builder& builder, Value* value, Type type, Rounding rounding, bool flushes) {
  if (type == Type::F32 && rounding != Rounding::Nearest && !flushes)
    return to_single_directed(builder, value, rounding);
  const FloatFormat& format = format_of(type);
  const auto power = [&](int exponent) {
    return builder.getInt64(std::bit_cast<std::uint64_t>(std::ldexp(1.0, exponent)));
  };
  Value* binade = builder.CreateAnd(to_bits(builder, value), std::bit_cast<std::uint64_t>(HUGE_VAL));
  binade = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, binade,
                                         power(format.min_exponent - (flushes ? 1 : 0)));
  binade = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, binade, power(std::ilogb(format.max)));
  Value* last_place = builder.CreateSub(binade, builder.CreateSub(power(format.precision - 1), power(0)));
  Value* inverse = builder.CreateSub(builder.CreateAdd(power(0), power(0)), last_place);
  Value* units = builder.CreateFMul(value, builder.CreateBitCast(inverse, value->getType()));
  units = round_to_integer(builder, units, rounding);
  Value* result = builder.CreateFMul(units, builder.CreateBitCast(last_place, value->getType()));
  const bool nearest = rounding == Rounding::Nearest;
  result = limit(builder, result, 1, format.max, nearest || rounding == Rounding::Up);
  result = limit(builder, result, -1, format.max, nearest || rounding == Rounding::Down);
  return builder.CreateFPTrunc(flushes ? flush(builder, result, type) : result, builder.getFloatTy());
}

/// A quicker way to what `narrow` gives for a flushed .f32 product or quotient: twice the result has the
/// precision to show whether the result is too small.
Value* to_nearest_flushed(Builder& builder, FloatOperation operation, Values x) {
  Value* result = to_nearest(builder, operation, x);
  for (std::size_t i = 0; i < x.size(); i += 2) x[i] = builder.CreateFAdd(x[i], x[i]);
  Value* doubled = to_nearest(builder, operation, x);
  Value* is_tiny = builder.CreateFCmpOLT(magnitude(builder, doubled), real_like(result, 2 * FLT_MIN));
  return builder.CreateSelect(is_tiny, builder.CreateCopySign(real_like(result, 0), result), result);
}

Value* round_in_runtime(Builder& builder, FloatOperation operation, Values x, Rounding rounding) {
  x.resize(3, x[0]);
  llvm::CallInst* call = call_runtime(builder, calls::round_double, emulator::operand(builder, operation),
                                      emulator::operand(builder, rounding), x[0], x[1], x[2]);
  call->setDoesNotAccessMemory();
  return call;
}

bool is_half(Type type) { return type == Type::F16 || type == Type::F16x2; }

}  // namespace

std::optional<Rounding> take_rounding(Emitter& emitter) {
  const auto index = emitter.take_one_of(kRoundingNames);
  if (!index) return std::nullopt;
  return static_cast<Rounding>(*index);
}

Value* round_to_integer(Builder& builder, Value* value, Rounding rounding) {
  constexpr std::array kIntrinsics{llvm::Intrinsic::roundeven, llvm::Intrinsic::trunc, llvm::Intrinsic::floor,
                                   llvm::Intrinsic::ceil};
  return builder.CreateUnaryIntrinsic(kIntrinsics.at(static_cast<std::size_t>(rounding)), value);
}

Value* round_to(Builder& builder, Value* value, Type type, Rounding rounding) {
  llvm::Type* single = builder.getFloatTy();
  const bool from_single = value->getType() == single;
  if (type == Type::F64) return builder.CreateFPExt(value, builder.getDoubleTy());
  if (type == Type::F32 && (from_single || rounding == Rounding::Nearest))
    return builder.CreateFPTrunc(value, single);
  if (is_half(type) && from_single && rounding == Rounding::Nearest)
    return builder.CreateFPExt(builder.CreateFPTrunc(value, builder.getHalfTy()), single);
  return call_opaque(builder, spelling("cvt", rounding, false, type, value), single, {value},
                     [&](Builder& body, Values x) {
                       return narrow(body, body.CreateFPExt(x[0], body.getDoubleTy()), type, rounding, false);
                     });
}

Value* compute(Builder& builder, FloatOperation operation, llvm::ArrayRef<Value*> operands, Type type,
               Rounding rounding, bool flushes) {
  // A sum this small is exact, and a root is never this small.
  if (flushes && (operation == FloatOperation::Add || operation == FloatOperation::Subtract ||
                  operation == FloatOperation::SquareRoot))
    return flush(builder, compute(builder, operation, operands, type, rounding), type);
  const bool from_single = operands[0]->getType()->isFloatTy();
  if (rounding == Rounding::Nearest && !flushes) {
    if (type == (from_single ? Type::F32 : Type::F64)) return to_nearest(builder, operation, operands);
    // A float has more than twice a half's precision, so for one operation rounding twice does no harm.
    if (is_half(type) && from_single && operation != FloatOperation::MultiplyAdd)
      return round_to(builder, to_nearest(builder, operation, operands), type, rounding);
  }
  const std::string name =
      spelling(kOperationNames.at(static_cast<std::size_t>(operation)), rounding, flushes, type, operands[0]);
  llvm::Type* result = type == Type::F64 ? builder.getDoubleTy() : builder.getFloatTy();
  return call_opaque(builder, name, result, operands, [&](Builder& body, const Values& x) {
    if (type == Type::F64) return round_in_runtime(body, operation, x, rounding);
    if (type == Type::F32 && from_single && rounding == Rounding::Nearest)
      return to_nearest_flushed(body, operation, x);
    return narrow(body, in_double(body, operation, x, rounding), type, rounding, flushes);
  });
}

Value* call_opaque(Builder& builder, const llvm::Twine& name, llvm::Type* result,
                   llvm::ArrayRef<Value*> operands, llvm::function_ref<Value*(Builder&, Values)> define) {
  llvm::Module& module = *builder.GetInsertBlock()->getModule();
  llvm::Function* function = module.getFunction(name.str());
  if (function == nullptr) {
    llvm::SmallVector<llvm::Type*, 3> parameters;
    for (const Value* value : operands) parameters.push_back(value->getType());
    function = llvm::Function::Create(llvm::FunctionType::get(result, parameters, false),
                                      llvm::GlobalValue::InternalLinkage, name, module);
    mark_opaque(*function);
    function->setDoesNotThrow();
    Builder body(llvm::BasicBlock::Create(builder.getContext(), "", function));
    body.CreateRet(define(body, Values(llvm::make_pointer_range(function->args()))));
  }
  return builder.CreateCall(function, operands);
}

}  // namespace kernscope::core::emulator::ptx
