#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "emulator/abi/matrix_forms.hpp"

// The floating-point formats of up to 32 bits, held exactly in doubles.
namespace kernscope::core::emulator::matrix {

struct FloatFormat {
  int exponent_bits = 0;
  int fraction_bits = 0;
  int ignored_bits = 0;  ///< Below the fraction.
  bool has_infinity = true;

  [[nodiscard]] constexpr int bias() const { return (1 << (exponent_bits - 1)) - 1; }
  [[nodiscard]] constexpr int least_exponent() const { return 1 - bias(); }
  [[nodiscard]] constexpr std::uint32_t sign_bit() const { return 1U << (exponent_bits + fraction_bits); }
  [[nodiscard]] constexpr std::uint32_t infinity() const { return sign_bit() - (1U << fraction_bits); }
};

inline constexpr FloatFormat kHalf{5, 10};
inline constexpr FloatFormat kSingle{8, 23};

constexpr FloatFormat format_of(Element element) {
  switch (element) {
    case Element::F16: return kHalf;
    case Element::BF16: return {8, 7};
    case Element::TF32: return {8, 10, 13};
    case Element::E4M3: return {4, 3, 0, false};
    case Element::E5M2: return {5, 2};
    default: return kSingle;
  }
}

[[gnu::always_inline]] inline double power_of_two(int exponent) {
  return std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
}

/// That of its leading bit, but no less than `format` can state.
[[gnu::always_inline]] inline int exponent_of(double value, FloatFormat format) {
  const int exponent = static_cast<int>(std::bit_cast<std::uint64_t>(value) >> 52 & 0x7ff) - 1023;
  return std::max(exponent, format.least_exponent());
}

[[gnu::always_inline]] inline double decode(std::uint32_t bits, FloatFormat format) {
  bits >>= format.ignored_bits;
  const std::uint32_t magnitude = bits & (format.sign_bit() - 1);
  const int field = std::max(static_cast<int>(magnitude >> format.fraction_bits), 1);
  const std::uint32_t significand = magnitude - ((field - 1U) << format.fraction_bits);
  double value =
      static_cast<std::int32_t>(significand) * power_of_two(field - format.bias() - format.fraction_bits);
  if (magnitude >= (format.has_infinity ? format.infinity() : format.sign_bit() - 1)) {
    value = magnitude == format.infinity() ? std::numeric_limits<double>::infinity()
                                           : std::numeric_limits<double>::quiet_NaN();
  }
  return std::copysign(value, 0.5 - static_cast<int>((bits & format.sign_bit()) != 0));
}

/// Rounds to nearest or toward zero. Either way an overflow gives infinity, and NaN has every low bit set.
[[gnu::always_inline]] inline std::uint32_t encode(double value, FloatFormat format, Rounding rounding) {
  const std::uint32_t sign = std::signbit(value) ? format.sign_bit() : 0;
  const bool overflows = exponent_of(value, format) > format.bias();
  const int exponent = std::min(exponent_of(value, format), format.bias());
  double units = (overflows ? 0 : std::abs(value)) * power_of_two(format.fraction_bits - exponent);
  if (rounding == Rounding::Nearest) units = units + 0x1p52 - 0x1p52;
  // The leading bit, and any carry out of the fraction, add themselves to the exponent.
  const auto field = static_cast<std::uint32_t>(exponent - format.least_exponent());
  const std::uint32_t finite = (field << format.fraction_bits) + static_cast<std::int32_t>(units);
  return std::isnan(value) ? format.sign_bit() - 1 : sign | (overflows ? format.infinity() : finite);
}

}  // namespace kernscope::core::emulator::matrix
