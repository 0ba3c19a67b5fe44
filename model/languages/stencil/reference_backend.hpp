#pragma once

#include <memory>
#include <string_view>

#include "model/backend/backend.hpp"

namespace kernscope::core::stencil {

inline constexpr std::string_view kReferenceName = "reference";

/// A back end that evaluates stencils directly, and refuses every other source.
std::unique_ptr<Backend> open_reference(const BackendOptions& options);

}  // namespace kernscope::core::stencil
