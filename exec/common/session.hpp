#pragma once

#include <memory>
#include <optional>
#include <set>

#include "emulator/emulator.hpp"
#include "exec/common/program_launch.hpp"
#include "model/findings/suppressions.hpp"
#include "model/report/exec_folder.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::exec {

/// A checked process's emulator, and where its findings go: to `exec`, or without one to standard error.
/// One thread calls at a time.
class Session {
 public:
  /// `own_limits` apply where `exec` sets none.
  Session(Api api, const DeviceLimits& own_limits);

  [[nodiscard]] const ExecSettings& settings() const { return settings_; }
  [[nodiscard]] Emulator& emulator() const { return *emulator_; }
  [[nodiscard]] HostAccess host() const { return HostAccess(*emulator_); }
  /// False in a forked child, which has only a copy of its parent's objects.
  [[nodiscard]] bool is_in_own_process() const;

  /// For a text that no file holds.
  void add_source(const std::string& name, const std::string& text);
  /// Passes on the findings and the output.
  emulator::LaunchResult run(const ProgramLaunch& launch);

  // These are passed on at once, so that a crash loses none.
  void report(const Finding& finding);
  void report(Failure failure);
  /// Of what the checks could not see.
  void note(const std::string& text);
  /// Passes on the launches that had nothing to report.
  void flush();

 private:
  /// Returns whether it is the first of its kind at its place.
  bool add(const Finding& finding);
  emulator::LaunchResult run_and_print(const ProgramLaunch& launch, bool is_checked);
  [[nodiscard]] emulator::WantedTouches wanted_touches(const ProgramLaunch& launch) const;
  [[nodiscard]] double seconds_to_mark() const;
  void announce(const Finding& finding);
  void attach_source(const std::string& name);
  void print_unsent();

  std::optional<ExecFolder> folder_;
  ExecSettings settings_;
  int process_;
  RunControl control_;
  std::unique_ptr<Emulator> emulator_;
  Suppressions suppressions_;
  std::map<std::string, std::string> sources_;  ///< Those that `exec` has not been sent.
  std::vector<Finding> seen_;
  EarlyNotices notices_;
  std::map<std::string, double> launched_;  ///< For how many more seconds each counts as setting up.
  std::set<std::string> notes_;
  std::uint64_t launches_ = 0;
  ExecRecord unsent_;
  Stopwatch since_flush_;
  SourceLines lines_;
  std::vector<Finding> printed_;
};

}  // namespace kernscope::core::exec
