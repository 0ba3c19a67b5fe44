#pragma once

#include "model/plan/launch_plan.hpp"

namespace kernscope::core {

/// A checked argument as a launch file gives it, bit for bit. A buffer comes out as null, for the caller to
/// name.
PlannedArgument as_planned(const Argument& argument, const Parameter& parameter);

}  // namespace kernscope::core
