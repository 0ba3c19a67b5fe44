#pragma once

#include <string>
#include <vector>

#include "model/plan/launch_plan.hpp"
#include "model/report/report.hpp"

namespace kernscope::core {

/// Throws InputError if the arguments do not suit the kernel.
std::vector<LimitCheck> check_launch_limits(const LaunchPlan& plan, const PlannedLaunch& launch,
                                            const KernelSignature& kernel, const DeviceLimits& limits);

/// Checks every launch against each named device, and runs none. "all" stands for the live devices and the
/// profiles of the plan's API.
void check_plan_limits(const LaunchPlan& plan, const std::vector<std::string>& devices,
                       const BackendOptions& options, Report& report);

}  // namespace kernscope::core
