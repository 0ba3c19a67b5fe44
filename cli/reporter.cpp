#include "cli/reporter.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>

#include "model/files.hpp"
#include "model/finding_text.hpp"
#include "model/text.hpp"

namespace kernscope::cli {
namespace {

DiagnosticWriter writer_for(int descriptor) {
  const char* no_colour = std::getenv("NO_COLOR");
  return DiagnosticWriter(is_terminal(descriptor) && (no_colour == nullptr || *no_colour == '\0'));
}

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

void print_launch(const LaunchSummary& launch) {
  const bool ends_line = launch.output.empty() || launch.output.ends_with('\n');
  fmt::print("{}{}", printable(launch.output), ends_line ? "" : "\n");
  fmt::print("{} on {}: {}, {} (compiled in {})\n", printable(launch.kernel), launch.device, sizes_of(launch),
             duration(launch.run_seconds), duration(launch.compile_seconds));
}

void print_comparison(const BufferComparison& comparison) {
  const Comparison& result = comparison.result;
  if (result.differing != 0) return;  // A finding tells of it.
  const std::string how = result.largest_error == 0
                              ? "equal"
                              : fmt::format("within {} (largest error {:.3g})",
                                            to_string(comparison.tolerance), result.largest_error);
  fmt::print("{}: {} {}\n", printable(comparison.buffer), counted(result.compared, "value"), how);
}

void print_text(const Report& report) {
  std::ranges::for_each(report.launches, print_launch);
  std::ranges::for_each(report.comparisons, print_comparison);
  DiagnosticWriter writer = writer_for(STDOUT_FILENO);
  for (const Finding& finding : report.findings) fmt::print("{}", writer.format(finding));
  const std::string silenced =
      report.silenced.empty() ? "" : fmt::format(", {} silenced", report.silenced.size());
  if (!report.findings.empty()) {
    fmt::print("{}, {}{}\n", counted(report.count(Severity::Error), "error"),
               counted(report.count(Severity::Warning), "warning"), silenced);
  } else if (report.failures.empty() && !report.launches.empty()) {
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

template <class Item>
void append(std::vector<Item>& to, std::vector<Item>& from) {
  std::ranges::move(from, std::back_inserter(to));
}

}  // namespace

bool is_terminal(int descriptor) {
  const char* kind = std::getenv("TERM");
  return ::isatty(descriptor) != 0 && (kind == nullptr || std::string_view(kind) != "dumb");
}

void Reporter::guard(Report& report, const std::function<void(Report&)>& work) {
  const auto fail = [&](ExitStatus status, Failure failure) {
    status_ = std::max(status_, status);
    report.failures.push_back(std::move(failure));
  };
  try {
    work(report);
  } catch (const CompileError& error) {
    fail(ExitStatus::BadInput, {{}, error.what(), error.log()});
  } catch (const InputError& error) {
    fail(ExitStatus::BadInput, {error.where(), error.what()});
  } catch (const std::bad_alloc&) {
    fail(ExitStatus::BackendFailed, {{}, "there is not enough memory"});
  } catch (const std::exception& error) {
    fail(ExitStatus::BackendFailed, {{}, error.what()});
  }
}

void Reporter::attempt(const std::function<void(Report&)>& work) {
  Report report;
  guard(report, work);
  if (!options_.json) print_text(report);
  print_failures(report);
  if (report.count(Severity::Error) > 0) status_ = std::max(status_, ExitStatus::Findings);
  append(total_.launches, report.launches);
  append(total_.findings, report.findings);
  append(total_.silenced, report.silenced);
  append(total_.comparisons, report.comparisons);
  append(total_.failures, report.failures);
}

ExitStatus Reporter::finish() {
  if (!options_.report_file.empty()) {
    attempt([this](Report&) { write_atomically(options_.report_file, {to_json(total_)}); });
  }
  if (options_.json) fmt::print("{}", to_json(total_));
  if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
    throw BackendError("cannot write to standard output");
  return status_;
}

}  // namespace kernscope::cli
