#pragma once

#include <string>
#include <vector>

#include "device/opencl/api.hpp"
#include "model/backend/backend.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core::device::opencl {

/// Adds the compiler's messages to `log`. Throws CompileError.
Program build_program(cl_context context, cl_device_id device, const ProgramSource& source, std::string& log);

/// As the driver reports them, for a program built with -cl-kernel-arg-info. Drivers do not resolve typedefs.
std::vector<KernelSignature> read_signatures(cl_program program, cl_device_id device);

}  // namespace kernscope::core::device::opencl
