#include "library/session/run/run_setup.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "library/session/run/backends.hpp"
#include "model/backend/time_limit.hpp"

namespace kernscope::core {

RunSetup RunSetup::checked() const {
  RunSetup setup{"emulator", options, timeout};
  setup.options.checks = {};
  setup.options.wants_device_code = true;
  return setup;
}

bool RunSetup::run_device_code(const LaunchPlan& plan, Report& report, const Runner& run) const {
  if (!is_emulated() || language_of(plan.source.path) != Language::CudaCpp) return run(*this, report, true);
  const std::size_t launches = report.launches.size();
  if (!run(*this, report, false)) return false;
  RunSetup for_device = *this;
  for_device.options.wants_device_code = true;
  Report second;
  const bool completed = run(for_device, second, true);
  report.launches.resize(launches);
  std::ranges::move(second.launches, std::back_inserter(report.launches));
  // The two builds may show one fault at different places.
  std::erase_if(second.findings, [&](const Finding& later) {
    return std::ranges::any_of(report.findings, [&](const Finding& first) {
      return first.kind == later.kind && first.severity >= later.severity;
    });
  });
  std::ranges::move(second.findings, std::back_inserter(report.findings));
  return completed;
}

std::unique_ptr<PlanRun> RunSetup::start(const LaunchPlan& plan, std::shared_ptr<Backend> opened) const {
  const TimeLimit limit(*options.control, timeout);
  auto run = std::make_unique<PlanRun>(plan, opened ? std::move(opened) : open_backend(backend, options));
  if (Report report; !run->start(report)) throw BackendError(report.findings.back().message);
  return run;
}

std::vector<Finding> RunSetup::step(PlanRun& run, std::size_t launch, const PlanRun::LaunchCall& call) const {
  const TimeLimit limit(*options.control, timeout);
  Report report;
  if (!run.step(launch, report, {}, call)) {
    throw BackendError(fmt::format("launch {} did not finish on {}: {}", launch + 1, run.device().name,
                                   report.findings.back().message));
  }
  return std::move(report.findings);
}

}  // namespace kernscope::core
