#include "device/opencl/api.hpp"

#include <fmt/format.h>

#include "device/opencl/status_name.hpp"
#include "model/error.hpp"

namespace kernscope::device::opencl {

void check(cl_int status, const char* call) {
  if (status != CL_SUCCESS)
    throw BackendError(fmt::format("{} failed with {} ({})", call, status_name(status), status));
}

}  // namespace kernscope::device::opencl
