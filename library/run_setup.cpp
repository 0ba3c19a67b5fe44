#include "library/run_setup.hpp"

#include <fmt/format.h>

#include "library/backends.hpp"
#include "model/time_limit.hpp"

namespace kernscope {

RunSetup RunSetup::checked() const {
  RunSetup setup{"emulator", options, timeout};
  setup.options.checks = {};
  return setup;
}

std::unique_ptr<PlanRun> RunSetup::start(const LaunchPlan& plan) const {
  const TimeLimit limit(*options.control, timeout);
  auto run = std::make_unique<PlanRun>(plan, open_backend(backend, options));
  if (Report report; !run->start(report)) throw BackendError(report.findings.back().message);
  return run;
}

std::vector<Finding> RunSetup::step(PlanRun& run, std::size_t launch) const {
  const TimeLimit limit(*options.control, timeout);
  Report report;
  if (!run.step(launch, report)) {
    throw BackendError(fmt::format("launch {} did not finish on {}: {}", launch + 1, run.device().name,
                                   report.findings.back().message));
  }
  return std::move(report.findings);
}

}  // namespace kernscope
