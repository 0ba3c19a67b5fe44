#pragma once

#include <set>
#include <string>

#include "model/languages/stencil/schedule.hpp"

namespace kernscope::core::stencil {

/// OpenCL C with a kernel for each pass.
std::string generate(const Schedule& schedule);

/// The names that the generated code needs for itself.
std::set<std::string> own_identifiers();

/// Computes a pass straight from the definition, a stage at a time and with no generated code. `arguments`
/// are the bytes for its parameters.
Outcome evaluate(const Stencil& stencil, const Pass& pass, std::span<const std::span<std::byte>> arguments,
                 const RunControl& control);

}  // namespace kernscope::core::stencil
