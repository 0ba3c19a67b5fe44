#pragma once

#include "emulator/abi/warp_ops.hpp"
#include "exec/opencl/api.hpp"
#include "model/limits/limits.hpp"

// There is one platform, with one device.
namespace kernscope::core::exec::opencl {

inline constexpr std::size_t kSubGroupSize = emulator::kWarpSize;
inline constexpr std::size_t kBaseAlignment = 128;
inline constexpr std::size_t kMostPixelsOnAxis = 16384;
inline constexpr std::size_t kMostPixelsInDepth = 2048;  ///< On each axis of a volume, and of layers.
inline constexpr std::size_t kMostPixelsInBuffer = 1 << 27;
inline constexpr cl_command_queue_properties kQueueProperties =
    CL_QUEUE_PROFILING_ENABLE | CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE;

constexpr std::size_t sub_groups_in(std::size_t work_items) {
  return (work_items + kSubGroupSize - 1) / kSubGroupSize;
}

cl_platform_id the_platform();
cl_device_id the_device();

/// Those of a common GPU, so that programs size their launches as they would there.
DeviceLimits own_limits();
const DeviceLimits& device_limits();

void require_platform(cl_platform_id platform);
void require_device(cl_device_id device);
/// The list may be empty.
void require_devices(cl_uint count, const cl_device_id* devices);
/// The device stands in for whichever usual type a program asks for.
void require_device_of_type(cl_device_type type);

/// In nanoseconds, for the host and the device alike.
cl_ulong time_now();

/// With spaces between them, and as a list with a version each.
Reply names_reply(const std::vector<std::string>& names);
Reply versions_reply(const std::vector<std::string>& names, cl_version version);

}  // namespace kernscope::core::exec::opencl
