#pragma once

#include "emulator/launch/touches.hpp"
#include "emulator/runtime/races/race_sides.hpp"
#include "emulator/runtime/state/launch_state.hpp"

namespace kernscope::core::emulator {

/// A run with only the checks that are always on.
struct Experiment {
  Variation variation;
  std::optional<std::uint64_t> seed;
  bool on_one_thread = false;  ///< A seed or a trace implies it.
};

/// For which buffers a launch's touches must be exact.
enum class WantedTouches : std::uint8_t { None, OnHost, All };

/// How one launch differs from what the emulator was opened for.
struct LaunchOptions {
  /// Definedness has no such switch: a launch that did not follow it would mislead the later ones.
  bool may_check_races = true;
  std::optional<Experiment> experiment;
  std::optional<GroupRange> only_groups;
  RaceSides* race_sides = nullptr;              ///< Gets the two accesses of each race.
  WantedTouches touches = WantedTouches::None;  ///< There are none without the race checks.
  /// Optional. It is told of each buffer in the host's memory before the launch uses that, by one thread at a
  /// time.
  std::function<void(DeviceAddress)> on_reach;
  /// With one, the launch may wait for the host or for other launches, which can run within the call.
  StallHandler on_stall;
  /// Optional. It is told of all touches so far before the first stall, and before each by which they have
  /// grown.
  std::function<void(Touches, bool may_signal_host)> on_progress;
};

struct LaunchResult : Outcome {
  /// What its code may do to a buffer, whether or not it got that far.
  [[nodiscard]] Usage usage_of(DeviceAddress buffer) const {
    const auto found = usage.find(buffer);
    return found != usage.end() ? found->second : Usage{};
  }

  bool is_refused = false;  ///< It broke a limit, and so did not start.
  bool depends_on_order = false;
  bool uses_heap = false;
  std::map<DeviceAddress, Usage> usage;
  std::vector<UnspecifiedOp> unspecified_ops;  ///< Of an experiment, in source order.
  Touches touches;
  bool may_stall = true;
};

}  // namespace kernscope::core::emulator
