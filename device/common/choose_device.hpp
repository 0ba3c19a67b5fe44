#pragma once

#include <fmt/format.h>

#include <vector>

#include "device/common/device.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::device {

/// Throws BackendError if the API has no device of that index.
template <class Device>
Device choose_device(const std::vector<Device>& devices, Api api, unsigned index) {
  if (index < devices.size()) return devices[index];
  throw BackendError(fmt::format(
      "there is no device {}:{}; this machine has {}, which 'kernscope devices' lists", family_of(api), index,
      counted(devices.size(), api == Api::Cuda ? "CUDA device" : "OpenCL device")));
}

}  // namespace kernscope::core::device
