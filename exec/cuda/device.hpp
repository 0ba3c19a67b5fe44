#pragma once

#include "exec/cuda/api.hpp"

namespace kernscope::core::exec::cuda {

// NOLINTNEXTLINE(performance-enum-size): programs pass it as an int.
enum class DeviceAttribute : int {
  MaxThreadsPerBlock = 1,
  MaxBlockX = 2,
  MaxGridX = 5,
  SharedBytesPerBlock = 8,
  ConstantBytes = 9,
  WarpSize = 10,
  MaxPitch = 11,
  RegistersPerBlock = 12,
  ClockRate = 13,
  TextureAlignment = 14,
  Overlaps = 15,
  Multiprocessors = 16,
  MapsHostMemory = 19,
  SurfaceAlignment = 30,
  ConcurrentKernels = 31,
  MemoryClockRate = 36,
  MemoryBusWidth = 37,
  CacheBytes = 38,
  ThreadsPerMultiprocessor = 39,
  CopyEngines = 40,
  UnifiedAddressing = 41,
  PitchAlignment = 51,
  Major = 75,
  Minor = 76,
  StreamPriorities = 78,
  CachesGlobals = 79,
  CachesLocals = 80,
  SharedBytesPerMultiprocessor = 81,
  RegistersPerMultiprocessor = 82,
  ManagedMemory = 83,
  SingleToDoubleSpeed = 87,
  ConcurrentManagedAccess = 89,
  Preempts = 90,
  UsesRegisteredPointers = 91,
  CooperativeLaunch = 95,
  SharedBytesOnRequest = 97,
  RegistersHostMemory = 99,
  BlocksPerMultiprocessor = 106,
  ReservedSharedBytes = 111,
  End = 148,
};

using Uuid = std::array<char, 16>;
inline constexpr Uuid kUuid{"Kernscope"};

/// There is one device, number 0.
void require_device(int device);
int attribute(DeviceAttribute which);
/// 90 for sm_90.
int architecture();
std::string device_name();
std::uint64_t total_memory();

void get_device_attribute(int* value, DeviceAttribute which, int device);
void get_bus_id(char* text, int room, int device);
void can_access_peer(int* can, int device, int peer);

}  // namespace kernscope::core::exec::cuda
