#pragma once

#include <functional>
#include <string>

#include "model/report/attempt.hpp"

namespace kernscope::core::cli {

struct OutputOptions {
  /// Throws InputError if a file that is to be written may not be replaced.
  void check_files() const;
  [[nodiscard]] bool wants_timeline() const { return profile || !trace_file.empty(); }

  bool json = false;
  std::string report_file;
  std::string junit_file;
  std::string sarif_file;
  bool profile = false;
  std::string trace_file;
  std::string buffer_folder;
  bool only_broken_limits = false;
  std::uint64_t most_findings = UINT64_MAX;  ///< To show as text.
};

/// Gathers a command's reports, shows them, and works out its exit status.
class Reporter {
 public:
  /// Sees to it that the reports are written even if memory runs out, so that no earlier ones pass for them.
  explicit Reporter(OutputOptions options = {});

  /// Shows the report as text. One that has no file and no failure is not kept.
  void add(Report report);
  /// Comes before a report, if there will be several.
  void announce(const std::string& file) const;
  /// A table with a row for each file.
  void summarise() const;

  [[nodiscard]] Verdict verdict() const;
  /// Writes the reports that were asked for.
  Verdict finish();

 private:
  OutputOptions options_;
  std::vector<Report> reports_;
  std::set<std::string> notes_;
};

/// Only writes the files that were asked for, and returns how that went.
Verdict write_reports(const OutputOptions& options, Report report);

/// Does something that has no findings, and reports its failure, if any.
inline Verdict reporting(const std::function<void()>& action) {
  Reporter reporter;
  reporter.add(attempt("", [&](Report&) { action(); }));
  return reporter.finish();
}

}  // namespace kernscope::core::cli
