#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/array.hpp"

namespace kernscope {

/// A value passes if any one bound holds. With none, it must be equal: NaN equals NaN, and 0 equals -0.
struct Tolerance {
  double abs = 0;
  double rel = 0;         ///< Of the expected value.
  std::uint64_t ulp = 0;  ///< Representable values between the two.
  bool bits = false;      ///< Demands identical bits instead.
};

std::string to_string(const Tolerance& tolerance);

/// Counts scalar components; a 3-vector's padding is left out.
struct Comparison {
  std::uint64_t compared = 0;
  std::uint64_t differing = 0;
  double largest_error = 0;          ///< Absolute, over all components.
  std::vector<std::uint64_t> first;  ///< The first few differing components.
};

/// The arrays have the same type.
Comparison compare(const Array& got, const Array& expected, const Tolerance& tolerance);

/// What two conforming devices may be expected to agree to: integers exactly, floats to a few roundings.
Tolerance default_device_tolerance(const Array& reference);

}  // namespace kernscope
