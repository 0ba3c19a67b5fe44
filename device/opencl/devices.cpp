#include "device/opencl/devices.hpp"

#include <fmt/format.h>

#include "model/support/text.hpp"

namespace kernscope::core::device::opencl {
namespace {

/// Calls clGetPlatformIDs or clGetDeviceIDs, for which finding nothing is an error.
template <class Id, class Function, class... Arguments>
std::vector<Id> list_ids(Function function, Arguments... arguments) {
  cl_uint count = 0;
  if (function(arguments..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  check(function(arguments..., count, ids.data(), nullptr), "listing OpenCL devices");
  return ids;
}

DeviceLimits limits_of(cl_device_id device) {
  std::vector<std::size_t> sizes =
      query_list<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_SIZES);
  sizes.resize(3, 1);
  return {
      .max_group_size = query<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
      .max_local_size = {sizes[0], sizes[1], sizes[2]},
      .local_bytes = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_LOCAL_MEM_SIZE),
      .max_rank = std::min(query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_WORK_ITEM_DIMENSIONS), 3U),
      .constant_bytes = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_BUFFER_SIZE),
      .constant_arguments = query<cl_uint>(clGetDeviceInfo, device, CL_DEVICE_MAX_CONSTANT_ARGS),
      .parameter_bytes = query<std::size_t>(clGetDeviceInfo, device, CL_DEVICE_MAX_PARAMETER_SIZE),
      .buffer_bytes = query<cl_ulong>(clGetDeviceInfo, device, CL_DEVICE_MAX_MEM_ALLOC_SIZE)};
}

}  // namespace

std::vector<Device> find_devices() {
  std::vector<Device> devices;
  for (cl_platform_id platform : list_ids<cl_platform_id>(clGetPlatformIDs)) {
    // Our own platform may be installed, but it is the emulator and no second opinion.
    if (query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME) == "Kernscope") continue;
    for (cl_device_id id : list_ids<cl_device_id>(clGetDeviceIDs, platform, CL_DEVICE_TYPE_ALL)) {
      const std::string driver = query_text(clGetDeviceInfo, id, CL_DRIVER_VERSION);
      const std::string description =
          fmt::format("{} ({}, driver {})", trimmed(query_text(clGetDeviceInfo, id, CL_DEVICE_NAME)),
                      query_text(clGetPlatformInfo, platform, CL_PLATFORM_NAME), driver);
      devices.push_back({id, {fmt::format("opencl:{}", devices.size()), description, limits_of(id), driver}});
    }
  }
  if (devices.empty()) {
    throw BackendError("no OpenCL device was found; install a driver, such as Debian's pocl-opencl-icd");
  }
  return devices;
}

}  // namespace kernscope::core::device::opencl
