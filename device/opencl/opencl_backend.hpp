#pragma once

#include <memory>

#include "model/backend/backend.hpp"

namespace kernscope::core::device::opencl {

/// The device in this very process, which a faulty kernel can corrupt. Only the worker calls this.
std::unique_ptr<Backend> open(unsigned index);

}  // namespace kernscope::core::device::opencl
