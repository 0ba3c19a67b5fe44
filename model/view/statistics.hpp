#pragma once

#include "model/view/array_slice.hpp"

namespace kernscope::core {

/// Never-written values count as nothing else, and the last four are of the finite ones.
struct Statistics {
  std::uint64_t count = 0;
  std::uint64_t never_written = 0;
  std::uint64_t nans = 0;
  std::uint64_t infinities = 0;
  std::uint64_t zeros = 0;
  std::uint64_t finite = 0;
  // Positions in the slice.
  std::uint64_t lowest = 0;
  std::uint64_t highest = 0;
  double mean = 0;
  double deviation = 0;
};

Statistics statistics_of(const ArraySlice& slice);

}  // namespace kernscope::core
