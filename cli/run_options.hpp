#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/batch.hpp"
#include "library/run_setup.hpp"

namespace kernscope::cli {

/// The options of every command that may reach a device.
struct RouteOptions {
  void add_to(CLI::App& command);
  [[nodiscard]] WorkerRoute route() const;

  std::optional<std::string> via;
  std::string worker;
};

/// The options of every command that runs kernels.
struct RunOptions {
  void add_to(CLI::App& command);
  /// Throws InputError for a mistake that would spoil every file's run on these back ends.
  void check(const std::vector<std::string>& backends) const;
  [[nodiscard]] RunSetup setup_for(const std::string& backend, const LaunchPlan& plan, const Job& job) const;

  std::string checks = "all";
  unsigned threads = 0;
  std::optional<double> timeout;
  bool check_nan = false;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> suppression_files;
  std::string device;
  std::string out_folder;
  RouteOptions remote;
  OutputOptions output;
};

struct FinishedRun {
  std::unique_ptr<PlanRun> run;
  bool completed = false;
};

/// Does as PlanRun::run does.
using Driver = std::function<bool(PlanRun&, Report&, const PlanRun::Observer&)>;

/// Opens the back end and runs the plan on it, within the time limit and with progress on a terminal.
FinishedRun run_plan(const LaunchPlan& plan, const RunSetup& setup, const RunOptions& options, Report& report,
                     const Driver& driver = &PlanRun::run);

/// Checks the expectations of a run that completed, and saves the buffers if asked to.
void conclude(const FinishedRun& finished, const RunOptions& options, const Job& job, Report& report);

}  // namespace kernscope::cli
