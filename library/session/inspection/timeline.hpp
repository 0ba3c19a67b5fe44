#pragma once

#include <string>
#include <vector>

#include "model/backend/time_span.hpp"
#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// Runs the whole plan on a new back end, and reads its buffers. Throws BackendError if it does not finish.
std::vector<TimeSpan> record_timeline(const LaunchPlan& plan, const std::string& backend,
                                      RunControl& control);

}  // namespace kernscope::core
