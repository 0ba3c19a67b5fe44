#pragma once

#include <vector>

#include "device/opencl/api.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::device::opencl {

struct Device {
  cl_device_id id;
  DeviceInfo info;
};

/// The devices of all platforms, in the ICD loader's order. Throws BackendError if there is none.
std::vector<Device> find_devices();

}  // namespace kernscope::core::device::opencl
