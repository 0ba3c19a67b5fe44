#pragma once

#include <memory>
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

/// The device in this very process, which only the worker opens. A source's text must be PTX, whatever its
/// path.
std::unique_ptr<Backend> open(unsigned index);

}  // namespace kernscope::core::device::cuda
