#pragma once

#include <vector>

#include "device/opencl/api.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core::device::opencl {

/// As the driver reports them, for a program built with -cl-kernel-arg-info. Drivers do not resolve typedefs.
std::vector<KernelSignature> read_signatures(cl_program program, cl_device_id device);

}  // namespace kernscope::core::device::opencl
