#include "device/cuda/devices.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "device/cuda/driver.hpp"

namespace kernscope::core::device::cuda {
namespace {

Device device_at(int index) {
  Device device;
  driver().get_device(&device.id, index);
  const auto attribute = [&](DeviceAttribute which) {
    int value = 0;
    driver().device_attribute(&value, which, device.id);
    return static_cast<unsigned>(value);
  };
  std::array<char, 256> name{};
  driver().device_name(name.data(), name.size() - 1, device.id);
  int version = 0;
  driver().version(&version);
  const std::string release = fmt::format("CUDA {}.{}", version / 1000, version % 1000 / 10);
  std::size_t memory = 0;
  driver().total_memory(&memory, device.id);

  using enum DeviceAttribute;
  device.architecture = attribute(CapabilityMajor) * 10 + attribute(CapabilityMinor);
  device.info = {
      .name = fmt::format("cuda:{}", index),
      .description = fmt::format("{} (sm_{}, driver for {})", name.data(), device.architecture, release),
      .limits = {.max_group_size = attribute(MaxThreadsPerBlock),
                 .max_local_size = {attribute(MaxBlockX), attribute(MaxBlockY), attribute(MaxBlockZ)},
                 .local_bytes = std::max(attribute(MaxSharedBytes), attribute(MaxSharedBytesOnRequest)),
                 .max_groups = {attribute(MaxGridX), attribute(MaxGridY), attribute(MaxGridZ)},
                 .variable_local_bytes = attribute(MaxSharedBytes),
                 .constant_bytes = attribute(ConstantBytes),
                 .parameter_bytes = cuda_limits(device.architecture, 0).parameter_bytes,
                 .buffer_bytes = memory,
                 .architecture = device.architecture},
      .driver = release};
  return device;
}

}  // namespace

std::vector<Device> find_devices() {
  int count = 0;
  if (const Status status = driver().init.attempt(0); status != kNoDevice) {
    check(status, "cuInit");
    driver().count_devices(&count);
  }
  if (count <= 0) throw BackendError("no CUDA device was found, although there is a driver");
  std::vector<Device> devices;
  devices.reserve(count);
  for (int index = 0; index < count; ++index) devices.push_back(device_at(index));
  return devices;
}

}  // namespace kernscope::core::device::cuda
