#pragma once

#include <vector>

#include "model/backend/backend.hpp"

namespace kernscope::core::device::cuda {

struct Device {
  int id = 0;
  DeviceInfo info;
  unsigned architecture = 0;  ///< 90 for sm_90.
};

/// In the driver's order. Throws BackendError if there is none.
std::vector<Device> find_devices();

}  // namespace kernscope::core::device::cuda
