#include "exec/cuda/device.hpp"

#include <climits>

#include "exec/common/session.hpp"

namespace kernscope::core::exec::cuda {
namespace {

using enum DeviceAttribute;

/// An H100's, where a profile says nothing. What the emulator lacks is 0.
constexpr auto kFixed = std::to_array<std::pair<DeviceAttribute, int>>({
    {WarpSize, 32},
    {MaxPitch, INT_MAX},
    {RegistersPerBlock, 65536},
    {ClockRate, 1'980'000},
    {TextureAlignment, 512},
    {Overlaps, 1},
    {Multiprocessors, 132},
    {MapsHostMemory, 1},
    {SurfaceAlignment, 512},
    {ConcurrentKernels, 1},
    {MemoryClockRate, 2'619'000},
    {MemoryBusWidth, 5120},
    {CacheBytes, 50 << 20},
    {ThreadsPerMultiprocessor, 2048},
    {CopyEngines, 3},
    {UnifiedAddressing, 1},
    {PitchAlignment, 32},
    {StreamPriorities, 1},
    {CachesGlobals, 1},
    {CachesLocals, 1},
    {RegistersPerMultiprocessor, 65536},
    {ManagedMemory, 1},
    {SingleToDoubleSpeed, 2},
    {ConcurrentManagedAccess, 1},
    {Preempts, 1},
    {UsesRegisteredPointers, 1},
    {CooperativeLaunch, 1},
    {RegistersHostMemory, 1},
    {BlocksPerMultiprocessor, 32},
});
constexpr std::uint64_t kH100Bytes = 85'017'493'504;

std::uint64_t from_limits(DeviceAttribute which) {
  const DeviceLimits& limits = session().settings().limits;
  const auto axis_after = [&](DeviceAttribute x) {
    return static_cast<unsigned>(which) - static_cast<unsigned>(x);
  };
  if (axis_after(MaxBlockX) < 3) return limits.max_local_size.at(axis_after(MaxBlockX));
  if (axis_after(MaxGridX) < 3) return limits.max_groups.at(axis_after(MaxGridX));
  switch (which) {
    case MaxThreadsPerBlock: return limits.max_group_size;
    case SharedBytesPerBlock: return std::min(limits.variable_local_bytes, limits.local_bytes);
    case ConstantBytes: return limits.constant_bytes;
    case Major: return architecture() / 10;
    case Minor: return architecture() % 10;
    case SharedBytesOnRequest: return limits.local_bytes;
    case SharedBytesPerMultiprocessor: return limits.local_bytes + from_limits(ReservedSharedBytes);
    case ReservedSharedBytes: return architecture() >= 80 ? 1024 : 0;
    default: return 0;
  }
}

void give_text(const std::string& text, char* result, int room) {
  require(result != nullptr && room > 0, kInvalidValue, "there is no room for the text");
  result[text.copy(result, room - 1)] = '\0';
}

template <class T>
void answer(T* result, int device, const std::type_identity_t<T>& value) {
  require_device(device);
  give(result, value);
}

void get_uuid(Uuid* uuid, int device) { answer(uuid, device, kUuid); }

}  // namespace

// A program may count devices by trying them.
void require_device(int device) {
  if (device != 0)
    throw Refusal(kInvalidDevice, fmt::format("there is no device {}, only device 0", device),
                  Blame::Warning);
}

int attribute(DeviceAttribute which) {
  const auto* fixed = std::ranges::find(kFixed, which, &std::pair<DeviceAttribute, int>::first);
  return fixed != kFixed.end() ? fixed->second
                               : static_cast<int>(std::min<std::uint64_t>(from_limits(which), INT_MAX));
}

int architecture() { return static_cast<int>(session().settings().cuda_limits.architecture); }

std::string device_name() { return fmt::format("Kernscope emulator (sm_{})", architecture()); }

std::uint64_t total_memory() { return std::min(session().settings().limits.buffer_bytes, kH100Bytes); }

void get_device_attribute(int* value, DeviceAttribute which, int device) {
  if (which < MaxThreadsPerBlock || which >= End)
    throw Refusal(kInvalidValue, fmt::format("attribute {} is not known", static_cast<int>(which)),
                  Blame::Warning);
  answer(value, device, attribute(which));
}

void get_bus_id(char* text, int room, int device) {
  require_device(device);
  give_text("0000:00:00.0", text, room);
}

void can_access_peer(int* can, int device, int peer) {
  require_device(peer);
  answer(can, device, 0);
}

KERNSCOPE_DRIVER(cuDeviceGetCount, [](int* count) { give(count, 1); })
KERNSCOPE_DRIVER(cuDeviceGet, [](int* device, int ordinal) { answer(device, ordinal, 0); })
KERNSCOPE_DRIVER(cuDeviceGetAttribute, get_device_attribute)
KERNSCOPE_DRIVER(cuDeviceGetName, [](char* name, int room, int device) {
  require_device(device);
  give_text(device_name(), name, room);
})
KERNSCOPE_DRIVER(cuDeviceGetUuid, get_uuid)
KERNSCOPE_DRIVER(cuDeviceGetUuid_v2, get_uuid)
KERNSCOPE_DRIVER(cuDeviceGetPCIBusId, get_bus_id)
KERNSCOPE_DRIVER(cuDeviceTotalMem_v2,
                 [](std::size_t* bytes, int device) { answer(bytes, device, total_memory()); })
KERNSCOPE_DRIVER(cuDeviceComputeCapability, [](int* major, int* minor, int device) {
  answer(major, device, attribute(Major));
  give(minor, attribute(Minor));
})
KERNSCOPE_DRIVER(cuDeviceCanAccessPeer, can_access_peer)

}  // namespace kernscope::core::exec::cuda
