#include "device/opencl/api.hpp"

#include <fmt/format.h>

#include "model/support/error.hpp"
#include "model/types/opencl_status.hpp"

namespace kernscope::core::device::opencl {

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS)
    throw BackendError(fmt::format("{} failed with {} ({})", call, opencl_status_name(status), status));
}

}  // namespace kernscope::core::device::opencl
