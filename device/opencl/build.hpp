#pragma once

#include <string>

#include "device/opencl/api.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::device::opencl {

/// Adds the compiler's messages to `log`. Throws CompileError.
Program build_program(cl_context context, cl_device_id device, const ProgramSource& source, std::string& log);

}  // namespace kernscope::core::device::opencl
