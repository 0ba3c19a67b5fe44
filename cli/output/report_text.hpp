#pragma once

#include <vector>

#include "model/findings/finding_text.hpp"
#include "model/report/report.hpp"

namespace kernscope::core::cli {

/// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(int descriptor);
/// The same, unless NO_COLOR is set.
bool has_colour(int descriptor);
/// In columns; a usual one if standard output is no terminal.
unsigned terminal_width();
inline DiagnosticWriter writer_for(int descriptor) { return DiagnosticWriter(has_colour(descriptor)); }
/// Throws BackendError if standard output could not be written.
void flush_output();

using Row = std::vector<std::string>;
/// `alignments` has '<' or '>' for each column.
std::string table_text(const std::vector<Row>& rows, std::string_view alignments);

void print_results(const Report& report, bool only_broken_limits, std::uint64_t most_findings);
/// To standard error.
void print_failures(const Report& report);
void print_summary(const std::vector<Report>& reports);

}  // namespace kernscope::core::cli
