#pragma once

#include <exception>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "emulator/abi/runtime_calls.hpp"
#include "emulator/runtime/state/fault_log.hpp"
#include "emulator/runtime/state/launch_state.hpp"
#include "emulator/runtime/state/own_counters.hpp"
#include "emulator/runtime/state/warp.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::emulator {

class GroupObserver;
class GroupRaces;
class Origins;
class ThreadCopies;

/// The memory of one group at a time, and where each of its work-items is suspended. It resumes those that it
/// is told to; GroupScheduler decides which. Any thread may run it, but only one at once. It changes at every
/// barrier, so it must not share a cache line with anything that other threads read.
class alignas(kObjectAlignment) Group : Immovable {
 public:
  /// `number` counts the launch's Group objects, from 0.
  Group(const LaunchState& launch, std::size_t number);

  /// The host memory that one group of this launch takes.
  static std::uint64_t footprint(const LaunchState& launch);

  [[nodiscard]] const LaunchState& launch() const { return launch_; }
  [[nodiscard]] GroupState& state() { return state_; }
  [[nodiscard]] std::size_t number() const { return number_; }
  /// Which of the launch's groups it is running.
  [[nodiscard]] std::uint64_t index() const { return index_; }
  [[nodiscard]] bool is_running() const { return running_; }
  [[nodiscard]] std::span<const std::uint32_t> points() const { return {state_.points, launch_.group_size}; }
  [[nodiscard]] const Suspension& suspension_of(std::uint32_t item) const {
    return launch_.layout.suspensions[state_.points[item]];
  }
  [[nodiscard]] std::span<std::uint64_t, kCollectiveOperands> operands(std::uint32_t item) const {
    return std::span<std::uint64_t, kCollectiveOperands>(state_.operands + item * kCollectiveOperands,
                                                         kCollectiveOperands);
  }
  [[nodiscard]] std::uint32_t warp_count() const { return (launch_.group_size + kWarpSize - 1) / kWarpSize; }
  [[nodiscard]] Warp warp(std::uint32_t index) const {
    const std::uint32_t first = index * kWarpSize;
    return {first,
            std::span<const std::uint32_t, kWarpSize>(state_.points + first, kWarpSize),
            {state_.warp_words + first, row_length(launch_.group_size),
             launch_.layout.warp_words_track_definedness}};
  }
  /// Where the object's first byte is for this work-item. The object is not on the stack.
  [[nodiscard]] std::byte* host_address(const Object& object, std::uint32_t item) const;
  /// The same for its definedness bits; null if it is wholly written.
  [[nodiscard]] std::byte* defined_bits(const Object& object, std::uint32_t item = 0) const;
  /// Everything that decides what the group does next, apart from global memory.
  [[nodiscard]] std::span<const std::byte> own_memory() const { return memory_.bytes(); }

  /// Whether all work-items stand at the same suspension point.
  [[nodiscard]] bool is_together() const { return common_point_ != kMixedPoints; }
  /// Resumes the whole group. Requires is_together().
  void resume_all();
  void resume(std::uint32_t first_item, std::uint32_t end_item, std::uint32_t point);
  /// `lanes` count from `first_item`, and stand at `point`. `find_common_point` must follow.
  void resume_lanes(std::uint32_t first_item, std::uint32_t lanes, std::uint32_t point);
  void find_common_point();
  /// Ticks at each reading, so that runs repeat exactly.
  std::uint64_t read_clock();

  /// Counts a fault. `describe` returns a Description, and is called only for the first work-item.
  template <class Describe>
  void report(FindingKind kind, std::uint32_t site, std::uint32_t item, const Describe& describe) {
    faults.record(kind, site, {index_, item}, describe);
  }

  FaultLog faults;
  OwnCounters counters;
  std::map<std::uint64_t, std::string> output;  ///< By group.
  // What calls from generated code find through their group.
  GroupRaces* races = nullptr;
  Origins* origins = nullptr;
  ThreadCopies* copies = nullptr;
  GroupObserver* observer = nullptr;  ///< Needed when stepping.

 protected:
  /// Puts all work-items of the launch's group `index` at their start.
  void begin(std::uint64_t index);
  void end() { running_ = false; }
  [[nodiscard]] std::uint32_t common_point() const { return common_point_; }

 private:
  std::uint32_t enter(Region region, std::uint32_t first_row, std::uint32_t end_row, std::uint32_t first_x,
                      std::uint32_t end_x);
  /// Runs the first few work-items of the range, and returns where it stopped.
  std::uint32_t run_quick_code(std::uint32_t point, const RegionCode& code, std::uint32_t row,
                               std::uint32_t first_x, std::uint32_t end_x);
  /// Whole vectors go in lanes, and the work-items on either side of them one by one.
  void run_row(std::uint32_t point, std::uint32_t row, std::uint32_t first_x, std::uint32_t end_x);

  const LaunchState& launch_;
  std::size_t number_;
  Pages memory_;
  GroupState state_;
  std::exception_ptr failure_;      ///< Of a runtime call. It is thrown once the region returns.
  std::uint64_t* clock_ = nullptr;  ///< In `memory_`, since it decides what the group does.
  std::uint64_t index_ = 0;
  std::uint32_t common_point_ = kStartPoint;
  bool running_ = false;
};

}  // namespace kernscope::core::emulator
