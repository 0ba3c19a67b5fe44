#pragma once

#include <map>
#include <set>

#include "emulator/debugger/replay/checkpoints.hpp"
#include "emulator/runtime/races/race_sides.hpp"

namespace kernscope::core::emulator::debug {

/// Which groups write some bytes.
struct WritingGroups {
  std::uint64_t first_tried = 0;
  std::set<std::uint64_t> groups;
};

/// What an ordinary checked run of a launch shows. It is where the debugger learns of races, and which groups
/// it can leave to the ordinary build.
struct Lookahead {
  bool is_conclusive = false;  ///< False if it was stopped.
  std::vector<Finding> findings;
  RaceSides races;
  std::string output;
  /// Any order of the work-items leaves the same results.
  bool is_order_free = false;
  bool is_refused = false;
  bool deadlocks = false;
  std::map<DeviceAddress, Usage> usage;  ///< By buffer.
  double seconds = 0;
  std::map<std::pair<DeviceAddress, std::uint64_t>, WritingGroups> writers;  ///< By address and size.

  // While it is not conclusive.
  double time_limit = 0;  ///< Seconds that the last try had.
  Checkpoints::Snapshot start;
};

/// Runs the launch, and leaves its results in the buffers. Without `seconds` there is no limit.
Lookahead look_ahead(const Engine& engine, const ReadyLaunch& launch, std::optional<double> seconds);

/// Runs some groups in the ordinary build.
Outcome run_quickly(const Engine& engine, const ReadyLaunch& launch, GroupRange groups);

/// Runs them too, and spoils the buffers. Nothing if it is stopped.
std::optional<WritingGroups> trace_groups(const Engine& engine, const ReadyLaunch& launch, GroupRange groups,
                                          DeviceAddress address, std::uint64_t size);

}  // namespace kernscope::core::emulator::debug
