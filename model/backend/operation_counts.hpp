#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/support/error.hpp"

namespace kernscope::core {

/// How often work-items carried out one kind of operation on one line.
struct OperationCount {
  SourceLocation where;
  std::string operation;  ///< Such as "fmul", "load global" or "call sqrt".
  std::uint64_t count = 0;
  std::uint64_t bytes = 0;  ///< Of memory accesses, in all.
};

/// Keeps `totals` sorted by line, with one entry for each operation there.
void add_counts(std::vector<OperationCount>& totals, const std::vector<OperationCount>& more);

/// The totals by operation, and then by line.
std::string describe_counts(const std::string& kernel, const std::vector<OperationCount>& counts);

}  // namespace kernscope::core
