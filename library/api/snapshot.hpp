#pragma once

#include "library/api/program.hpp"
#include "model/launch_plan.hpp"

namespace kernscope::v1::detail {

/// A kernel's launch with its defaults, and copies of its arrays and variables as earlier commands leave
/// them.
LaunchPlan snapshot(const KernelState& kernel);

}  // namespace kernscope::v1::detail
