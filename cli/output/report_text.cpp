#include "cli/output/report_text.hpp"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

std::string duration(double seconds) {
  return seconds < 1 ? fmt::format("{:.2f} ms", seconds * 1e3) : fmt::format("{:.2f} s", seconds);
}

std::string sizes_of(const LaunchSummary& launch) {
  const Geometry& geometry = launch.geometry;
  const auto text = [&](const Size3& size) { return format_size(size, geometry.rank); };
  if (!geometry.local) return "global " + text(geometry.global);
  const Size3& local = *geometry.local;
  Size3 grid{};
  bool whole_blocks = launch.api == Api::Cuda;
  for (std::size_t axis = 0; axis < grid.size() && whole_blocks; ++axis) {
    whole_blocks = local[axis] != 0 && geometry.global[axis] % local[axis] == 0;
    if (whole_blocks) grid[axis] = geometry.global[axis] / local[axis];
  }
  if (whole_blocks) return fmt::format("grid {}, block {}", text(grid), text(local));
  return fmt::format("global {}, {} {}", text(geometry.global), launch.api == Api::Cuda ? "block" : "local",
                     text(local));
}

std::string heading_of(const LaunchSummary& launch) {
  return printable(fmt::format("{} on {}: {}{}", launch.kernel, launch.device, sizes_of(launch),
                               launch.local_size_chosen && launch.geometry.local ? " (chosen)" : ""));
}

void print_launch(const LaunchSummary& launch) {
  const bool ends_line = launch.output.empty() || launch.output.ends_with('\n');
  fmt::print("{}{}", printable(launch.output), ends_line ? "" : "\n");
  fmt::print(
      "{}, {}{}\n", heading_of(launch), duration(launch.run_seconds),
      launch.compile_seconds == 0 ? "" : fmt::format(" (compiled in {})", duration(launch.compile_seconds)));
  if (!launch.counts.empty()) fmt::print("{}", describe_counts(launch.kernel, launch.counts));
  fmt::print("{}", describe_lanes(launch.regions));
}

void print_comparison(const BufferComparison& comparison) {
  const Comparison& result = comparison.result;
  if (result.differing != 0) return;  // A finding tells of it.
  const std::string tolerance = describe_tolerance(comparison);
  const std::string how =
      result.largest_error == 0
          ? fmt::format("equal (tolerance: {})", tolerance)
          : fmt::format("within {} (largest errors: {:.3g} absolute, {:.3g} relative, {:.0f} ulp)", tolerance,
                        result.largest_error, result.largest_relative_error, result.largest_ulp_error);
  fmt::print("{}: {} {}{}\n", printable(comparison.buffer), counted(result.compared, "value"), how,
             comparison.never_written == 0
                 ? ""
                 : fmt::format("; {} that nothing wrote left out", comparison.never_written));
}

void print_limits(const LaunchLimits& limits, bool only_broken) {
  fmt::print("launch {}, {}: {}\n", limits.index + 1, heading_of(limits.launch),
             limits.fits() ? "fits" : "does not fit");
  std::vector<Row> rows{{"", "need", "limit", ""}};
  for (const LimitCheck& check : limits.checks) {
    if (only_broken && check.fault.empty()) continue;
    std::string remark = check.fault.empty() ? "ok" : "FAILS";
    if (check.fitting)
      remark += "; nearest that fits: " + format_size(*check.fitting, limits.launch.geometry.rank);
    rows.push_back({check.subject, check.need, check.limit, remark});
  }
  if (rows.size() > 1) fmt::print("{}", table_text(rows, "<>><"));
}

}  // namespace

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

bool has_colour(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return is_terminal(descriptor) && (no_colour == nullptr || *no_colour == '\0');
}

unsigned terminal_width() {
  constexpr unsigned kUsualWidth = 80;
  winsize size{};
  return ::ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_col != 0 ? size.ws_col : kUsualWidth;
}

void flush_output() {
  if (std::fflush(stdout) != 0) throw BackendError("cannot write to standard output: " + last_system_error());
  // The cause of an earlier failure is lost by now.
  if (std::ferror(stdout) != 0) throw BackendError("cannot write to standard output");
}

std::string table_text(const std::vector<Row>& rows, std::string_view alignments) {
  std::vector<std::size_t> widths(alignments.size());
  for (const Row& row : rows) {
    for (std::size_t i = 0; i < widths.size(); ++i) widths[i] = std::max(widths[i], row[i].size());
  }
  std::string text;
  for (const Row& row : rows) {
    std::string line;
    for (std::size_t i = 0; i < widths.size(); ++i)
      line += alignments[i] == '<' ? fmt::format("  {:<{}}", row[i], widths[i])
                                   : fmt::format("  {:>{}}", row[i], widths[i]);
    text += line.substr(0, line.find_last_not_of(' ') + 1) + '\n';
  }
  return text;
}

void print_results(const Report& report, bool only_broken_limits, std::uint64_t most_findings) {
  std::ranges::for_each(report.launches, print_launch);
  std::ranges::for_each(report.comparisons, print_comparison);
  for (const LaunchLimits& limits : report.limits) print_limits(limits, only_broken_limits);
  DiagnosticWriter writer = writer_for(STDOUT_FILENO);
  for (std::size_t i = 0; i < std::min(report.findings.size(), most_findings); ++i)
    fmt::print("{}", writer.format(report.findings[i]));
  const std::string silenced =
      report.silenced.empty() ? "" : fmt::format(", {} silenced", report.silenced.size());
  if (!report.findings.empty()) {
    fmt::print("{}, {}{}\n", counted(report.count(Severity::Error), "error"),
               counted(report.count(Severity::Warning), "warning"), silenced);
  } else if (report.failures.empty() && (!report.launches.empty() || !report.limits.empty())) {
    fmt::print("no findings{}\n", silenced);
  }
  std::fflush(stdout);
}

void print_failures(const Report& report) {
  DiagnosticWriter writer = writer_for(STDERR_FILENO);
  for (const Failure& failure : report.failures) {
    fmt::print(stderr, "{}{}", printable(failure.log), writer.format_error(failure.where, failure.message));
  }
}

void print_summary(const std::vector<Report>& reports) {
  std::vector<Row> rows{{"file", "result", "errors", "warnings", "time"}};
  std::map<Verdict, std::size_t> counts;
  for (const Report& report : reports) {
    ++counts[report.verdict()];
    rows.push_back({printable(report.file), std::string(name_of(report.verdict())),
                    std::to_string(report.count(Severity::Error)),
                    std::to_string(report.count(Severity::Warning)),
                    fmt::format("{:.2f} s", report.seconds)});
  }
  if (!reports.empty()) {
    fmt::print("\n");
    fmt::print("{}", table_text(rows, "<<>>>"));
  }
  std::string totals;
  for (const auto& [verdict, count] : counts) {
    const bool is_noun = verdict == Verdict::Findings || verdict == Verdict::BadInput;
    totals += fmt::format("{} {} {}{}", totals.empty() ? ":" : ",", count, is_noun ? "with " : "",
                          name_of(verdict));
  }
  fmt::print("{}{}\n", counted(reports.size(), "file"), totals);
}

}  // namespace kernscope::core::cli
