#pragma once

#include <functional>
#include <string>

#include "cli/commands.hpp"
#include "model/report.hpp"

namespace kernscope::cli {

struct OutputOptions {
  bool json = false;
  std::string report_file;
};

/// Whether the stream is a terminal that understands escape sequences.
bool is_terminal(int descriptor);

/// Gathers a command's results, shows them, and works out its exit status.
class Reporter {
 public:
  explicit Reporter(OutputOptions options = {}) : options_(std::move(options)) {}

  /// Runs one piece of work and shows its report as text. An error is shown too, and does not stop the next
  /// piece.
  void attempt(const std::function<void(Report&)>& work);

  /// Writes the JSON report, where it was asked for.
  ExitStatus finish();

 private:
  void guard(Report& report, const std::function<void(Report&)>& work);

  OutputOptions options_;
  Report total_;
  ExitStatus status_ = ExitStatus::Clean;
};

}  // namespace kernscope::cli
