#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/backend.hpp"

// Real devices. Each runs in a worker process, so a kernel that corrupts or hangs it cannot harm the caller.
namespace kernscope::device {

/// Throws BackendError if there is no such device.
std::unique_ptr<Backend> open_opencl(unsigned index, const BackendOptions& options);

/// Throws BackendError, with the reason, if there is none.
std::vector<DeviceInfo> list_opencl();

}  // namespace kernscope::device
