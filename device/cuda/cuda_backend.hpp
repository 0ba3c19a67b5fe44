#pragma once

#include <memory>

#include "model/backend/backend.hpp"

namespace kernscope::core::device::cuda {

/// The device in this very process, which only the worker opens. A source's text must be PTX, whatever its
/// path.
std::unique_ptr<Backend> open(unsigned index);

}  // namespace kernscope::core::device::cuda
