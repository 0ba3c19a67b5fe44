#pragma once

#include <sys/types.h>

#include <functional>
#include <optional>

#include "model/report/report.hpp"
#include "model/support/files.hpp"
#include "model/support/immovable.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::cli {

/// A fork of this process that makes one report. The caller has no other threads.
class JobProcess : Immovable {
 public:
  /// With `holds_errors`, what it writes to standard error is passed on only by `take_report`.
  JobProcess(std::string file, bool holds_errors, const std::function<void(Report&)>& work);

  bool has_ended();
  void interrupt();
  /// It has ended. If it left no report, the result has a failure that says how.
  Report take_report();

 private:
  std::string file_;
  Stopwatch clock_;
  Descriptor report_;
  Descriptor errors_;
  pid_t pid_ = -1;
  std::optional<std::string> ending_;
  double seconds_ = 0;
};

}  // namespace kernscope::core::cli
