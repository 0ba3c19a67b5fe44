#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/types/signature.hpp"

namespace kernscope::core::test {

struct AggregateKernel {
  std::string source;
  std::string range;
  std::string arguments;
  std::vector<std::uint64_t> expected;  ///< Of the buffer `out`.
};

/// A correct kernel that changes vectors, structs and unions in the ways that real ones do: through pointers,
/// in helpers, by swizzles and by value. Plain C++ works out its results.
AggregateKernel aggregate_kernel(std::uint64_t seed, Api api);

}  // namespace kernscope::core::test
