#pragma once

#include <memory>
#include <optional>
#include <string>

#include "library/session/run/plan_run.hpp"

namespace kernscope::core {

/// What it takes to run a plan again, launch by launch.
struct RunSetup {
  std::string backend;
  BackendOptions options;         ///< With a control.
  std::optional<double> timeout;  ///< For each step.

  [[nodiscard]] bool is_emulated() const { return backend == "emulator"; }
  /// The same, but in the emulator, on a device's code, and with every check that can explain a difference.
  [[nodiscard]] RunSetup checked() const;

  /// Runs the plan and returns whether it finished. The values of the last run are the ones that count.
  using Runner = std::function<bool(const RunSetup& setup, Report& report, bool is_last)>;
  /// For results that are compared with a device's. The emulator checks CUDA C++ in other code than a device
  /// runs, so it runs both: one for the findings, and then the other for the values.
  bool run_device_code(const LaunchPlan& plan, Report& report, const Runner& run) const;

  // These throw BackendError if the run cannot go on.
  /// A run that stands before its first launch, on `opened` if the caller has opened the back end.
  [[nodiscard]] std::unique_ptr<PlanRun> start(const LaunchPlan& plan,
                                               std::shared_ptr<Backend> opened = nullptr) const;
  /// Returns the launch's findings.
  std::vector<Finding> step(PlanRun& run, std::size_t launch, const PlanRun::LaunchCall& call = {}) const;
};

}  // namespace kernscope::core
