#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "model/types/array.hpp"

namespace kernscope::core {

class BitSet;

/// A value passes if any one bound holds. With none, it must be equal: NaN equals NaN, and 0 equals -0.
struct Tolerance {
  double abs = 0;
  double rel = 0;         ///< Of the expected value.
  std::uint64_t ulp = 0;  ///< Representable values between the two.
  bool bits = false;      ///< Demands identical bits instead.
};

std::string to_string(const Tolerance& tolerance);

/// The largest distance in each bar of a histogram but the last.
inline constexpr std::array<std::uint16_t, 7> kUlpBars{0, 1, 2, 4, 16, 256, 4096};

/// Counts scalar components; a 3-vector's padding is left out. Errors are over all that were compared, and
/// are infinite where only one side is finite.
struct Comparison {
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  double largest_error = 0;
  double largest_relative_error = 0;
  double largest_ulp_error = 0;
  std::array<std::uint64_t, kUlpBars.size() + 1> ulp_histogram{};
  std::vector<std::uint64_t> worst;  ///< A few differing components, by absolute error and then by index.
  std::string region;                ///< Where the differing ones lie.
};

/// The arrays have the same type. `differing`, if given, receives the components that do not pass.
Comparison compare(const Array& got, const Array& expected, const Tolerance& tolerance,
                   BitSet* differing = nullptr);

/// What two conforming devices may be expected to agree to: integers exactly, floats to a few roundings.
Tolerance default_device_tolerance(const Array& reference);

}  // namespace kernscope::core
