#pragma once

#include <set>
#include <string>

#include "model/languages/stencil/schedule.hpp"

namespace kernscope::core::stencil {

/// OpenCL C with a kernel for each pass.
std::string generate(const Schedule& schedule);

/// The names that the generated code needs for itself.
std::set<std::string> own_identifiers();

}  // namespace kernscope::core::stencil
