#include "emulator/abi/directed_rounding.hpp"

#include <llvm/ADT/APFloat.h>

#include <array>
#include <bit>
#include <cmath>

#include "emulator/abi/runtime_calls.hpp"

namespace kernscope::core::emulator {
namespace {

double square_root(double value, Rounding rounding) {
  if (value <= 0 || !std::isfinite(value)) return std::sqrt(value);
  // Near 1 the residual cannot underflow, so its sign tells which way the root was rounded.
  const int half_exponent = std::ilogb(value) / 2;
  const double scaled = std::ldexp(value, -2 * half_exponent);
  double root = std::sqrt(scaled);
  const double excess = std::fma(root, root, -scaled);
  if (rounding == Rounding::Up ? excess < 0 : excess > 0)
    root = std::nextafter(root, rounding == Rounding::Up ? HUGE_VAL : 0.0);
  return std::ldexp(root, half_exponent);
}

/// The NaN that the GPU gives: an operand's, or else a negative one.
double nan_from(std::initializer_list<double> operands) {
  for (const double operand : operands) {
    if (std::isnan(operand)) return std::bit_cast<double>(std::bit_cast<std::uint64_t>(operand) | 1ULL << 51);
  }
  return std::bit_cast<double>(0xfff8ULL << 48);
}

}  // namespace

double calls::round_double(std::uint32_t operation, std::uint32_t rounding, double a, double b,
                           double c) noexcept {
  using llvm::APFloat;
  constexpr std::array kModes{APFloat::rmNearestTiesToEven, APFloat::rmTowardZero, APFloat::rmTowardNegative,
                              APFloat::rmTowardPositive};
  const APFloat::roundingMode mode = kModes.at(rounding);
  APFloat result(a);
  switch (static_cast<FloatOperation>(operation)) {
    case FloatOperation::Add: result.add(APFloat(b), mode); break;
    case FloatOperation::Subtract: result.subtract(APFloat(b), mode); break;
    case FloatOperation::Multiply: result.multiply(APFloat(b), mode); break;
    case FloatOperation::MultiplyAdd: result.fusedMultiplyAdd(APFloat(b), APFloat(c), mode); break;
    case FloatOperation::Divide: result.divide(APFloat(b), mode); break;
    case FloatOperation::SquareRoot: return square_root(a, static_cast<Rounding>(rounding));
  }
  return result.isNaN() ? nan_from({b, c, a}) : result.convertToDouble();
}

}  // namespace kernscope::core::emulator
