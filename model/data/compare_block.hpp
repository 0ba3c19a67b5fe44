#pragma once

// Compares a few hundred values at once, in loops without branches that the compiler vectorises.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <limits>
#include <span>

#include "model/data/compare.hpp"

namespace kernscope::core::compare_block {

inline constexpr std::size_t kSize = 512;

/// Errors are computed at the values' own width, which doubles the speed for floats.
template <class Bits>
using RealFor = std::conditional_t<sizeof(Bits) == sizeof(double), double, float>;

template <class Integer>
struct IntegerFormat {
  using Bits = std::make_unsigned_t<Integer>;
  static constexpr bool kIsFloat = false;

  static bool is_finite(Bits /*bits*/) { return true; }
  static bool is_nan(Bits /*bits*/) { return false; }
  static Integer rank(Bits bits) { return static_cast<Integer>(bits); }
  static RealFor<Bits> value(Bits bits) { return static_cast<RealFor<Bits>>(rank(bits)); }
};

template <class Unsigned, Unsigned kInfinityBits>
struct FloatFormat {
  using Bits = Unsigned;
  using Signed = std::make_signed_t<Bits>;
  static constexpr bool kIsFloat = true;

  static Signed magnitude(Bits bits) {
    return static_cast<Signed>(bits & std::numeric_limits<Signed>::max());
  }
  static bool is_finite(Bits bits) { return magnitude(bits) < static_cast<Signed>(kInfinityBits); }
  static bool is_nan(Bits bits) { return magnitude(bits) > static_cast<Signed>(kInfinityBits); }
  /// The position among all values of the type.
  static Signed rank(Bits bits) { return static_cast<Signed>(bits) < 0 ? -magnitude(bits) : magnitude(bits); }
};

struct Half : FloatFormat<std::uint16_t, 0x7c00> {
  static float value(Bits bits) {
    const std::uint32_t wide = bits;
    return std::bit_cast<float>((wide & 0x8000) << 16 | (wide & 0x7fff) << 13) * 0x1p112F;
  }
};

struct Brain : FloatFormat<std::uint16_t, 0x7f80> {
  static float value(Bits bits) { return std::bit_cast<float>(std::uint32_t{bits} << 16); }
};

struct Single : FloatFormat<std::uint32_t, 0x7f800000> {
  static float value(Bits bits) { return std::bit_cast<float>(bits); }
};

struct Double : FloatFormat<std::uint64_t, 0x7ff0000000000000> {
  static double value(Bits bits) { return std::bit_cast<double>(bits); }
};

/// The nearest value of the type on the side of `direction`.
template <class Real>
Real rounded_toward(Real direction, double value) {
  const auto nearest = static_cast<Real>(value);
  const bool is_short = direction > 0 ? nearest < value : nearest > value;
  return is_short ? std::nextafter(nearest, direction) : nearest;
}

struct Result {
  bool lists_errors;  ///< Set by the caller.
  std::array<double, kSize> errors;
  std::array<std::uint8_t, kSize> fails;
  std::array<std::uint32_t, kUlpBars.size()> above;  ///< How many are further apart than each bar's bound.
  double largest_error;
  double largest_relative_error;
  double largest_ulp_error;
  double largest_failing_error;
};

template <class Bits>
Bits load(const std::byte* values, std::size_t index) {
  Bits bits;
  std::memcpy(&bits, values + index * sizeof bits, sizeof bits);
  return bits;
}

template <class Format>
class Judge {
  using Bits = Format::Bits;
  using Real = RealFor<Bits>;
  using Ordered = std::conditional_t<sizeof(Real) == sizeof(double), std::int64_t, std::int32_t>;
  static constexpr Bits kFar = std::numeric_limits<Bits>::max();
  static constexpr Real kInfinity = std::numeric_limits<Real>::infinity();

 public:
  /// Each side has kSize values.
  [[gnu::always_inline]] static void run(const std::byte* got, const std::byte* expected,
                                         const Tolerance& tolerance, Result& result) {
    Judge judge;
    const Bits most_steps = judge.measure(got, expected);
    prefetch(got + kSize * sizeof(Bits));
    judge.count_bars(most_steps, result);
    prefetch(expected + kSize * sizeof(Bits));
    judge.decide(tolerance, result);
    result.largest_ulp_error = is_infinite(most_steps) ? HUGE_VAL : static_cast<double>(most_steps);
    if (!Format::kIsFloat) result.largest_error = result.largest_ulp_error;
    if (!tolerance.bits) return;
    result.largest_failing_error = result.largest_error;
    for (std::size_t i = 0; i < kSize; ++i)
      result.fails[i] = load<Bits>(got, i) != load<Bits>(expected, i) ? 1 : 0;
  }

 private:
  static bool is_infinite(Bits steps) { return Format::kIsFloat && steps == kFar; }

  /// The next block can arrive while this one is worked on.
  static void prefetch(const std::byte* block) {
    constexpr std::size_t kLineBytes = 64;
    for (std::size_t at = 0; at < kSize * sizeof(Bits); at += kLineBytes) __builtin_prefetch(block + at);
  }

  /// Reals that are not negative are ordered as their bits, whose maximum can be vectorised.
  [[gnu::always_inline]] static Real largest_of(const std::array<Real, kSize>& values) {
    Ordered largest = 0;
    for (std::size_t i = 0; i < kSize; ++i)
      largest = std::max(largest, load<Ordered>(std::as_bytes(std::span(values)).data(), i));
    return std::bit_cast<Real>(largest);
  }

  /// Returns the largest number of steps.
  [[gnu::always_inline]] Bits measure(const std::byte* got, const std::byte* expected) {
    Bits most = 0;
    for (std::size_t i = 0; i < kSize; ++i) {
      const auto a = load<Bits>(got, i);
      const auto b = load<Bits>(expected, i);
      const bool finite = Format::is_finite(a) && Format::is_finite(b);
      const Bits beyond = a == b || (Format::is_nan(a) && Format::is_nan(b)) ? 0 : kFar;
      const auto high = static_cast<Bits>(std::max(Format::rank(a), Format::rank(b)));
      const auto low = static_cast<Bits>(std::min(Format::rank(a), Format::rank(b)));
      const Bits steps = finite ? static_cast<Bits>(high - low) : beyond;
      const Real reference = Format::value(finite ? b : 0);
      const Real error =
          Format::kIsFloat ? std::fabs(Format::value(finite ? a : 0) - reference) : static_cast<Real>(steps);
      steps_[i] = steps;
      sizes_[i] = std::fabs(reference);
      errors_[i] = is_infinite(steps) ? kInfinity : error;
      most = std::max(most, steps);
    }
    return most;
  }

  [[gnu::always_inline]] void count_bars(Bits most_steps, Result& result) const {
    // Narrower numbers go twice as many to a vector.
    std::array<std::int16_t, kSize> capped;
    for (std::size_t i = 0; i < kSize; ++i)
      capped[i] =
          static_cast<std::int16_t>(std::min<std::common_type_t<Bits, unsigned>>(steps_[i], INT16_MAX));
    result.above = {};
    for (std::size_t bar = 0; bar < kUlpBars.size() && kUlpBars[bar] < most_steps; ++bar) {
      const auto bound = static_cast<std::int16_t>(kUlpBars[bar]);
      std::uint16_t count = 0;
      for (const std::int16_t steps : capped) count += steps > bound ? 1 : 0;
      result.above[bar] = count;
    }
  }

  [[gnu::always_inline]] void decide(const Tolerance& tolerance, Result& result) const {
    // For integers, an absolute bound is one on the steps, and exact that way.
    const auto whole_abs =
        static_cast<std::uint64_t>(Format::kIsFloat ? 0 : std::min(tolerance.abs, 0x1.fffffffffffffp63));
    const auto allowed_steps = static_cast<Bits>(
        std::min<std::uint64_t>(std::max(tolerance.ulp, whole_abs), Format::kIsFloat ? kFar - 1 : kFar));
    constexpr double kLargest = std::numeric_limits<Real>::max();
    const Real abs = Format::kIsFloat ? rounded_toward<Real>(0, std::min(tolerance.abs, kLargest)) : 0;
    const Real rel = rounded_toward(kInfinity, std::min(tolerance.rel, kLargest));
    std::array<Real, kSize> relative;
    std::array<Real, kSize> failing;
    for (std::size_t i = 0; i < kSize; ++i) {
      const Real error = errors_[i];
      const Real size = sizes_[i];
      const Real scaled = rel * size;
      const Real allowed = abs < scaled ? scaled : abs;
      const bool is_far = steps_[i] > allowed_steps;
      const bool fails = is_far && error > allowed;
      relative[i] = error / (error == 0 ? 1 : size);
      failing[i] = fails ? error : 0;
      result.fails[i] = fails ? 1 : 0;
    }
    result.largest_error = largest_of(errors_);
    result.largest_relative_error = largest_of(relative);
    result.largest_failing_error = largest_of(failing);
    if (result.lists_errors) std::ranges::copy(errors_, result.errors.begin());
  }

  std::array<Bits, kSize> steps_;
  std::array<Real, kSize> sizes_;  ///< Of the expected values.
  std::array<Real, kSize> errors_;
};

/// The largest finite magnitude among `count` values.
template <class Format>
[[gnu::always_inline]] inline double largest_magnitude(const std::byte* values, std::size_t count) {
  typename Format::Signed largest = 0;
  for (std::size_t i = 0; i < count; ++i) {
    const auto bits = load<typename Format::Bits>(values, i);
    largest =
        std::max<typename Format::Signed>(largest, Format::is_finite(bits) ? Format::magnitude(bits) : 0);
  }
  return Format::value(largest);
}

}  // namespace kernscope::core::compare_block
