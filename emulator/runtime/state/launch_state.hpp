#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/runtime/memory/device_memory.hpp"
#include "emulator/runtime/state/late_buffers.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

class DeviceHeap;
class RaceDetector;
class RacePrefilter;
class RaceSides;
class ReleaseChains;

/// Groups by their index in the launch.
struct GroupRange {
  std::uint64_t first = 0;
  std::uint64_t end = 0;

  /// That group if it is among them, or else their end.
  [[nodiscard]] std::uint64_t first_of(std::uint64_t group) const {
    return group >= first && group < end ? group : end;
  }
};

/// Is called, while no group runs, each time that a launch has waited for a while. Returns whether to give
/// up. `is_stuck` tells whether the launch cannot end by itself, and stands as it did at an earlier such
/// question.
using StallHandler = std::function<bool(const std::function<bool()>& is_stuck)>;

/// Whether a launch polls memory that is there for the host or another launch to change.
enum class Expected : std::uint8_t { No, Maybe, Surely };

/// The host and other launches, which may end a launch's wait.
struct Others {
  StallHandler on_stall;
  Expected expected = Expected::No;
  /// Whether to let them in at a long stall, even without proof that the launch cannot end by itself.
  std::function<bool()> may_be_awaited;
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

  /// Ends a pre-filtered launch early, so that it can be run again under a closer watch.
  void suspect_race() const {
    if (prefilter != nullptr) race_suspected.store(true, std::memory_order_relaxed);
  }
  [[nodiscard]] bool is_race_suspected() const { return race_suspected.load(std::memory_order_relaxed); }

  [[nodiscard]] bool is_reordered() const { return seed || is_reversed; }
  /// Which of `count` takes this turn, if it is. Each `salt` shuffles differently.
  [[nodiscard]] std::uint64_t reordered(std::uint64_t turn, std::uint64_t count,
                                        std::initializer_list<std::uint64_t> salt = {}) const;

  [[nodiscard]] Demand demand() const { return {control, volume(geometry.global), wants_settled_code}; }

  [[nodiscard]] std::vector<OperationCount> operation_counts() const;

  const CompiledKernel& kernel;
  const KernelLayout& layout;
  const DeviceMemory& memory;
  RunControl& control;
  std::string kernel_name;
  Geometry geometry;
  Size3 local_size;
  Size3 num_groups{};
  GroupRange groups;                      ///< Those to run.
  std::span<const std::uint64_t> sample;  ///< If there are any, only these of them.
  std::uint32_t group_size;
  std::uint64_t shared_bytes;
  std::uint64_t local_bytes;  ///< Variables and arguments, with their definedness bits.
  std::vector<Object> objects;
  /// Only cooperative groups use it, with orders of their own, so no race there is reported.
  const Object* reserved_shared = nullptr;
  Bytes arguments;
  std::optional<std::uint64_t> seed;
  bool is_reversed = false;  ///< Groups and work-items run from last to first.
  bool rewinds = false;      ///< It is a trial, on the contents from before the pre-filtered run.
  bool is_strict = false;
  bool wants_settled_code = false;
  DeviceHeap* heap = nullptr;
  std::function<void(const Buffer& block, std::uint32_t site)> on_free;  ///< For one that has marks.
  mutable std::optional<LateBuffers> late_buffers;
  RacePrefilter* prefilter = nullptr;
  RaceDetector* detector = nullptr;   ///< With one, groups must run on one thread.
  std::uint32_t ordered_domains = 0;  ///< The fence flags of those whose order is followed in full.
  ReleaseChains* chains = nullptr;    ///< If there are any.
  RaceSides* race_sides = nullptr;
  std::optional<Others> others;
  mutable std::atomic<bool> race_suspected = false;
  mutable std::atomic<bool> ran_unsettled_code = false;
  mutable std::atomic<bool> has_news =
      false;  ///< A new kind of fault, or a suspicion, since the last interlude.
  mutable std::atomic<std::uint64_t> printed_bytes = 0;
  mutable std::vector<std::atomic<std::uint64_t>> block_runs;
};

}  // namespace kernscope::core::emulator
