#pragma once

#include <optional>
#include <string>

#include "kernscope/v1/kernel.hpp"

namespace kernscope::v1 {

/// A value passes if any one bound holds. With none it must be equal: NaN equals NaN, and 0 equals -0.
struct Tolerance {
  double abs = 0;
  double rel = 0;
  std::uint64_t ulp = 0;
};

// Each returns the mismatches. Without a tolerance, they allow what `kernscope diff` does.

/// Runs the kernel with its defaults in the emulator and on `device`, both on copies of its arrays. The
/// emulator's own findings come first, and a mismatch tells its writer and cause.
std::vector<Finding> compare(const Kernel& kernel, const std::string& device,
                             const std::optional<Tolerance>& tolerance = {});

/// The arrays may be on different back ends.
std::vector<Finding> compare(const AnyArray& got, const AnyArray& expected,
                             const std::optional<Tolerance>& tolerance = {});

}  // namespace kernscope::v1
