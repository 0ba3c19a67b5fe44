#pragma once

#include "cli/exec/collector.hpp"
#include "library/session/run/run_setup.hpp"

namespace kernscope::core::cli {

/// Runs a program's launches again, on the emulator and on a device, until one differs.
class Replay {
 public:
  Replay(const ExecFolder& folder, const std::string& device, const WorkerRoute& route, Collector& collector);

  /// Removes the launch's files afterwards.
  void compare(const SavedLaunch& saved);
  void summarise() const;

 private:
  void compare_file(const SavedLaunch& saved, Report& report);
  void report_difference(const SavedLaunch& saved, const LaunchPlan& plan, Finding finding);

  const ExecFolder& folder_;
  Collector& collector_;
  RunControl control_;
  RunSetup ours_;
  RunSetup theirs_;
  std::uint64_t agreeing_ = 0;
};

}  // namespace kernscope::core::cli
