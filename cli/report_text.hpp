#pragma once

#include <vector>

#include "model/report.hpp"

namespace kernscope::cli {

/// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

void print_results(const Report& report, bool only_broken_limits);
/// To standard error.
void print_failures(const Report& report);
void print_summary(const std::vector<Report>& reports);

}  // namespace kernscope::cli
