#pragma once

#include <string>
#include <vector>

#include "model/launch_plan.hpp"
#include "model/time_span.hpp"

namespace kernscope {

/// Runs the whole plan on a new back end, and reads its buffers. Throws BackendError if it does not finish.
std::vector<TimeSpan> record_timeline(const LaunchPlan& plan, const std::string& backend,
                                      RunControl& control);

}  // namespace kernscope
