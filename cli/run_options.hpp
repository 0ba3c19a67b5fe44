#pragma once

#include <memory>
#include <optional>
#include <string>

#include "cli/reporter.hpp"
#include "library/plan_run.hpp"

namespace kernscope::cli {

/// The options of every command that runs kernels.
struct RunOptions {
  void add_to(CLI::App& command);

  std::string checks = "all";
  unsigned threads = 0;
  std::optional<double> timeout;
  bool check_nan = false;
  std::optional<std::uint64_t> seed;
  std::vector<std::string> suppression_files;
  std::string out_folder;
  OutputOptions output;
};

struct FinishedRun {
  std::unique_ptr<PlanRun> run;
  bool completed = false;
};

/// Opens the back end and runs the plan on it, within the time limit and with progress on a terminal.
FinishedRun run_plan(const LaunchPlan& plan, const std::string& backend, const RunOptions& options,
                     Report& report);

/// Checks the expectations of a run that completed, and saves the buffers if asked to.
void conclude(const FinishedRun& finished, const RunOptions& options, Report& report);

}  // namespace kernscope::cli
