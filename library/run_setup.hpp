#pragma once

#include <memory>
#include <optional>
#include <string>

#include "library/plan_run.hpp"

namespace kernscope {

/// What it takes to run a plan again, launch by launch.
struct RunSetup {
  std::string backend;
  BackendOptions options;         ///< With a control.
  std::optional<double> timeout;  ///< For each step.

  /// The same, but in the emulator and with every check that can explain a difference.
  [[nodiscard]] RunSetup checked() const;

  // These throw BackendError if the run cannot go on.
  /// A run that stands before its first launch.
  [[nodiscard]] std::unique_ptr<PlanRun> start(const LaunchPlan& plan) const;
  /// Returns the launch's findings.
  std::vector<Finding> step(PlanRun& run, std::size_t launch) const;
};

}  // namespace kernscope
