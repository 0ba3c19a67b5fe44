#pragma once

#include <cstdint>
#include <string>

#include "model/types/signature.hpp"

namespace kernscope::core::test {

struct DivergentKernel {
  std::string source;
  std::string range;
  std::string arguments;
};

/// A kernel with no race, whose lanes part and meet in every way, and whose indices wrap, clamp and stray.
/// Those from odd seeds also use never-written values and divide by zero.
DivergentKernel divergent_kernel(std::uint64_t seed, Api api);

}  // namespace kernscope::core::test
