#pragma once

#include <optional>
#include <string>
#include <vector>

#include "model/languages/translation/translation.hpp"
#include "model/plan/launch_plan.hpp"

// Stencils and AMD IL become OpenCL C as their plan is read, so nothing that runs a plan has to know them.
namespace kernscope::core {

/// Turns a plan for one of those languages into an ordinary one, and leaves any other as it is. Throws
/// InputError.
LaunchPlan translated(LaunchPlan plan);

/// A copy of a stencil's plan for a device that has less room than most; for all others, nothing.
std::optional<LaunchPlan> fitted_to(const LaunchPlan& plan, const DeviceLimits& limits);

/// Of an untranslated source, in the order of positional arguments.
std::vector<Socket> sockets_of(const ProgramSource& source);

}  // namespace kernscope::core
