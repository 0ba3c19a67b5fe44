#pragma once

#include <map>

#include "emulator/checks/race_sides.hpp"
#include "emulator/debug/checkpoints.hpp"

namespace kernscope::emulator::debug {

/// What an ordinary checked run of a launch shows. It is where the debugger learns of races, and which groups
/// it can leave to the ordinary build.
struct Survey {
  bool is_conclusive = false;  ///< False if it was stopped.
  std::vector<Finding> findings;
  RaceSides races;
  std::string output;
  /// Any order of the work-items leaves the same results.
  bool is_order_free = false;
  bool is_refused = false;
  bool deadlocks = false;
  std::map<std::uint64_t, Usage> usage;  ///< By a buffer's device address.

  // While it is not conclusive.
  double patience = 0;  ///< Seconds that the last try had.
  Checkpoints::Snapshot start;
};

/// Runs the launch, and leaves its results in the buffers. Without `seconds` there is no limit.
Survey take_survey(const Engine& engine, const ReadyLaunch& launch, std::optional<double> seconds);

/// Runs some groups in the ordinary build.
Outcome run_quickly(const Engine& engine, const ReadyLaunch& launch, GroupRange groups);

}  // namespace kernscope::emulator::debug
