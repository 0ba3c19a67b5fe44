#pragma once

#include "library/src/program.hpp"
#include "model/plan/launch_plan.hpp"

namespace kernscope::v1::detail {

/// A kernel's launch with its defaults, and copies of its arrays and variables as earlier commands leave
/// them.
LaunchPlan snapshot(const KernelState& kernel);

}  // namespace kernscope::v1::detail
