#include "cli/output/reporter.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "cli/output/report_text.hpp"
#include "model/report/time_summary.hpp"
#include "model/report/trace_file.hpp"
#include "model/support/exhaustion.hpp"
#include "model/support/output_guard.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {

namespace {

/// A file that cannot be written adds a report, which the later files then hold.
void write_files(const OutputOptions& options, std::vector<Report>& reports) {
  const auto write = [&](const std::string& file, std::string_view kind,
                         const std::function<std::string()>& text) {
    if (file.empty()) return;
    Report result = attempt("", [&](Report&) { write_output(file, kind, text()); });
    const auto has_said_so = [&](const Report& earlier) {
      return std::ranges::count(earlier.failures, result.failures.front().message, &Failure::message) != 0;
    };
    if (result.failures.empty() || std::ranges::any_of(reports, has_said_so)) return;
    print_failures(result);
    reports.push_back(std::move(result));
  };
  write(options.junit_file, ".xml", [&] { return to_junit(reports); });
  write(options.sarif_file, ".sarif", [&] { return to_sarif(reports, KERNSCOPE_VERSION); });
  write(options.report_file, ".json", [&] { return to_json(reports); });
}

}  // namespace

Verdict write_reports(const OutputOptions& options, Report report) {
  std::vector<Report> reports{std::move(report)};
  write_files(options, reports);
  return reports.size() > 1 ? reports.back().verdict() : Verdict::Clean;
}

void OutputOptions::check_files() const {
  check_output(junit_file, ".xml");
  check_output(sarif_file, ".sarif");
  check_output(report_file, ".json");
  check_output(trace_file, ".json");
}

Reporter::Reporter(OutputOptions options) : options_(std::move(options)) {
  set_last_words([options = options_] {
    std::vector<Report> reports{{.failures = {exhaustion_failure()}}};
    print_failures(reports.front());
    write_files(options, reports);
    if (options.json) fmt::print("{}", to_json(reports));
    flush_output();
  });
}

void Reporter::add(Report report) {
  for (const std::string& note : report.notes) {
    if (!options_.json && notes_.insert(note).second) fmt::print("note: {}\n", printable(note));
  }
  if (!options_.json) print_results(report, options_.only_broken_limits, options_.most_findings);
  print_failures(report);
  if (!report.file.empty() || !report.failures.empty()) reports_.push_back(std::move(report));
}

void Reporter::announce(const std::string& file) const {
  if (!options_.json) fmt::print("== {}\n", printable(file));
  std::fflush(stdout);
}

void Reporter::summarise() const {
  if (!options_.json) print_summary(reports_);
}

Verdict Reporter::verdict() const {
  Verdict worst = Verdict::Clean;
  for (const Report& report : reports_) worst = std::max(worst, report.verdict());
  return worst;
}

Verdict Reporter::finish() {
  const std::vector<TimeSpan> timeline = timeline_of(reports_);
  if (options_.profile && !options_.json && !timeline.empty())
    fmt::print("\n{}", to_string(core::summarise(timeline)));
  if (!options_.trace_file.empty() && !timeline.empty())
    add(attempt("", [&](Report&) {
      check_output(options_.trace_file, ".json");
      write_trace(options_.trace_file, timeline);
    }));
  write_files(options_, reports_);
  if (options_.json) fmt::print("{}", to_json(reports_));
  flush_output();
  return verdict();
}

}  // namespace kernscope::core::cli
