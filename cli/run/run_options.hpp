#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/run/batch.hpp"
#include "cli/run/oclgrind_options.hpp"
#include "library/session/run/run_setup.hpp"
#include "model/launch_file/inline_launch.hpp"

namespace kernscope::core::cli {

/// The options of every command that may reach a device.
struct RouteOptions {
  [[nodiscard]] WorkerRoute route() const;

  std::optional<std::string> via;
  std::string worker;
};

/// The options of every command that runs kernels.
struct RunOptions {
  [[nodiscard]] Suppressions suppressions() const;
  [[nodiscard]] Checks chosen_checks() const;
  /// Throws InputError for a mistake that would spoil every file's run on these back ends.
  void check(const std::vector<std::string>& backends) const;
  [[nodiscard]] RunSetup setup_for(const std::string& backend, const LaunchPlan& plan, const Job& job) const;

  std::string checks = "all";
  unsigned threads = 0;
  std::optional<double> timeout;
  bool check_nan = false;
  bool strict = false;
  bool counts_operations = false;
  std::optional<std::string> lanes;
  bool shows_lanes = false;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> suppression_files;
  std::string device;
  RouteOptions remote;
  OclgrindOptions oclgrind;
  OutputOptions output;
};

/// Whether it is the path of a recording, where a back end could be named too.
bool names_recording(const std::string& name);

/// From a launch file or a .sim file, or from a kernel source and those options.
LaunchPlan read_plan(const std::string& file, const InlineLaunch& launch,
                     const OclgrindOptions& oclgrind = {});

struct FinishedRun {
  std::unique_ptr<PlanRun> run;
  bool completed = false;
  RunSetup setup;
};

/// Does as PlanRun::run does.
using Driver = std::function<bool(PlanRun&, Report&, const PlanRun::Observer&)>;

/// Opens the back end and runs the plan on it, within the time limit and with progress on a terminal.
FinishedRun run_plan(const LaunchPlan& plan, const RunSetup& setup, const RunOptions& options, Report& report,
                     const Driver& driver = &PlanRun::run);

/// The same, through RunSetup::run_device_code.
FinishedRun run_device_code(const LaunchPlan& plan, const RunSetup& setup, const RunOptions& options,
                            Report& report, const Driver& driver = &PlanRun::run);

/// Checks the expectations of a run that completed, and saves the buffers if asked to.
void conclude(const FinishedRun& finished, const RunOptions& options, const Job& job, Report& report);

}  // namespace kernscope::core::cli
