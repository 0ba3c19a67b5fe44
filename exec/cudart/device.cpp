#include "exec/cuda/device.hpp"

#include "exec/cuda/context.hpp"
#include "exec/cudart/api.hpp"

namespace kernscope::core::exec::cuda {
namespace {

using enum DeviceAttribute;

template <std::size_t kCount>
using Zeros = std::array<int, kCount>;

std::size_t bytes(DeviceAttribute which) { return attribute(which); }

std::array<int, 3> axes(DeviceAttribute x) {
  const auto axis = [&](int index) {
    return attribute(static_cast<DeviceAttribute>(static_cast<int>(x) + index));
  };
  return {axis(0), axis(1), axis(2)};
}

/// cudaDeviceProp.
struct Properties {
  std::array<char, 256> name{};
  Uuid uuid = kUuid;
  Zeros<3> luid{};
  std::size_t global_bytes = total_memory();
  std::size_t shared_bytes_per_block = bytes(SharedBytesPerBlock);
  int registers_per_block = attribute(RegistersPerBlock);
  int warp_size = attribute(WarpSize);
  std::size_t max_pitch = bytes(MaxPitch);
  int max_threads = attribute(MaxThreadsPerBlock);
  std::array<int, 3> max_block = axes(MaxBlockX);
  std::array<int, 3> max_grid = axes(MaxGridX);
  std::size_t constant_bytes = bytes(ConstantBytes);
  int major = attribute(Major);
  int minor = attribute(Minor);
  std::size_t texture_alignment = bytes(TextureAlignment);
  std::size_t pitch_alignment = bytes(PitchAlignment);
  int multiprocessors = attribute(Multiprocessors);
  int integrated = 0;
  int maps_host_memory = attribute(MapsHostMemory);
  Zeros<39> texture_and_surface_sizes{};
  std::size_t surface_alignment = bytes(SurfaceAlignment);
  int concurrent_kernels = attribute(ConcurrentKernels);
  Zeros<5> ecc_bus_and_driver{};
  int copy_engines = attribute(CopyEngines);
  int unified_addressing = attribute(UnifiedAddressing);
  int bus_width = attribute(MemoryBusWidth);
  int cache_bytes = attribute(CacheBytes);
  int persisting_cache_bytes = 0;
  int threads_per_multiprocessor = attribute(ThreadsPerMultiprocessor);
  int stream_priorities = attribute(StreamPriorities);
  int caches_globals = attribute(CachesGlobals);
  int caches_locals = attribute(CachesLocals);
  std::size_t shared_bytes_per_multiprocessor = bytes(SharedBytesPerMultiprocessor);
  int registers_per_multiprocessor = attribute(RegistersPerMultiprocessor);
  int managed_memory = attribute(ManagedMemory);
  Zeros<4> board_and_pageable_access{};
  int concurrent_managed_access = attribute(ConcurrentManagedAccess);
  int preempts = attribute(Preempts);
  int uses_registered_pointers = attribute(UsesRegisteredPointers);
  int cooperative_launch = attribute(CooperativeLaunch);
  std::size_t shared_bytes_on_request = bytes(SharedBytesOnRequest);
  Zeros<2> host_page_tables{};
  int blocks_per_multiprocessor = attribute(BlocksPerMultiprocessor);
  int access_window_bytes = 0;
  std::size_t reserved_shared_bytes = bytes(ReservedSharedBytes);
  int registers_host_memory = attribute(RegistersHostMemory);
  Zeros<75> further_features{};
};

void get_properties(Properties* properties, int device) {
  require_device(device);
  give(properties, {});
  device_name().copy(properties->name.data(), properties->name.size() - 1);
}

void set_device(int device) {
  require_device(device);
  use_primary_context(true);
}

}  // namespace

KERNSCOPE_RUNTIME(cudaGetDeviceCount, [](int* count) { give(count, 1); })
KERNSCOPE_RUNTIME(cudaGetDevice, [](int* device) { give(device, 0); })
KERNSCOPE_RUNTIME(cudaChooseDevice, [](int* device) { give(device, 0); })
KERNSCOPE_RUNTIME(cudaSetDevice, set_device)
KERNSCOPE_RUNTIME(cudaInitDevice, require_device)
KERNSCOPE_RUNTIME(cudaGetDeviceProperties, get_properties)
KERNSCOPE_RUNTIME(cudaDeviceGetAttribute, get_device_attribute)
KERNSCOPE_RUNTIME(cudaDeviceGetPCIBusId, get_bus_id)
KERNSCOPE_RUNTIME(cudaDeviceCanAccessPeer, can_access_peer)
KERNSCOPE_RUNTIME(cudaSetDeviceFlags, [](unsigned flags) { set_primary_flags(0, flags); })
KERNSCOPE_RUNTIME(cudaGetDeviceFlags, [](unsigned* flags) { give(flags, current_context().settings.flags); })
KERNSCOPE_RUNTIME(cudaDeviceSynchronize, synchronise)
KERNSCOPE_RUNTIME(cudaDeviceReset, [] { reset_primary_context(0); })
KERNSCOPE_RUNTIME(cudaDeviceGetLimit, get_limit)
KERNSCOPE_RUNTIME(cudaDeviceSetLimit, set_limit)
KERNSCOPE_RUNTIME(cudaDeviceGetCacheConfig, get_cache_preference)
KERNSCOPE_RUNTIME(cudaDeviceSetCacheConfig, set_cache_preference)

}  // namespace kernscope::core::exec::cuda
