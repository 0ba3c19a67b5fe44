#pragma once

#include <string>
#include <vector>

#include "tests/support/scratch.hpp"

namespace kernscope::core::test {

/// A kernel that is mostly one kind of statement, many times over.
struct LongKernel {
  std::string name;
  std::string statement;  ///< `{0}` is its number.
  int statements = 0;
  int work_items = 0;

  /// Returns the launch file, for `times` as many statements.
  std::string write(Scratch& scratch, int times, int local_size = 64) const;
};

std::vector<LongKernel> long_kernels();

}  // namespace kernscope::core::test
