#pragma once

#include <memory>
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

/// The device in this very process, which a faulty kernel can corrupt. Only the worker calls this.
std::unique_ptr<Backend> open(unsigned index);

}  // namespace kernscope::core::device::opencl
