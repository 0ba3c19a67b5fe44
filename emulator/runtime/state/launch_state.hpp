#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/runtime/memory/device_memory.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

class DeviceHeap;
class RaceDetector;
class RacePrefilter;
class RaceSides;

/// Groups by their index in the launch.
struct GroupRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  /// That group if it is among them, or else their end.
  [[nodiscard]] std::uint64_t first_of(std::uint64_t group) const {
    return group >= first && group < end ? group : end;
  }
};

/// What all groups of one launch share.
struct LaunchState {
  using BufferFinder = std::function<Buffer&(BufferHandle)>;

  /// Lays out the arguments and objects. `launch.geometry` has a local size, and `variables` are the
  /// program's.
  LaunchState(const CompiledKernel& kernel, const Launch& launch, const BufferFinder& buffer_of,
              std::span<const std::shared_ptr<Buffer>> variables, const DeviceMemory& memory,
              RunControl& control);

  /// The object that a device address belongs to; object 0 if there is none.
  [[nodiscard]] const Object& find_object(DeviceAddress address) const;

  /// Ends a pre-filtered launch early, so that it can be run again with the exact detector.
  void suspect_race() const {
    if (prefilter != nullptr) race_suspected.store(true, std::memory_order_relaxed);
  }
  [[nodiscard]] bool is_race_suspected() const { return race_suspected.load(std::memory_order_relaxed); }

  [[nodiscard]] std::vector<OperationCount> operation_counts() const;

  const CompiledKernel& kernel;
  const KernelLayout& layout;
  const DeviceMemory& memory;
  RunControl& control;
  std::string kernel_name;
  Geometry geometry;
  Size3 local_size;
  Size3 num_groups{};
  GroupRange groups;  ///< Those to run.
  std::uint32_t group_size;
  std::uint64_t shared_bytes;
  std::uint64_t local_bytes;  ///< Variables and arguments, with their definedness bits.
  std::vector<Object> objects;
  const Object* reserved_shared = nullptr;
  Bytes arguments;
  std::optional<std::uint64_t> seed;
  bool is_strict = false;
  DeviceHeap* heap = nullptr;
  const RacePrefilter* prefilter = nullptr;
  RaceDetector* detector = nullptr;  ///< With one, groups run on one thread.
  RaceSides* race_sides = nullptr;
  mutable std::atomic<bool> race_suspected = false;
  mutable std::atomic<std::uint64_t> printed_bytes = 0;
  mutable std::vector<std::atomic<std::uint64_t>> block_runs;
};

}  // namespace kernscope::core::emulator
