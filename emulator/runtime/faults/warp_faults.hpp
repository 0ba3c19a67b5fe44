#pragma once

#include <string>

#include "emulator/runtime/state/fault_log.hpp"
#include "emulator/runtime/state/warp.hpp"

// Findings about warp masks.
namespace kernscope::core::emulator {

/// A shuffle's read from a lane that took no part in it.
struct AbsentLane {
  std::uint32_t reader = 0;  ///< Its index in the block.
  std::uint32_t lane = 0;
  std::uint32_t mask = 0;
};

std::string describe_absent_lane(const LaunchState& launch, const AbsentLane& read);

void report_callers_outside_mask(Group& group, const Warp& warp, std::uint32_t callers, std::uint32_t mask);

/// Only `lanes` execute an instruction that needs all 32.
void report_partial_warp(Group& group, const Warp& warp, const Suspension& suspension, std::uint32_t lanes);

/// For a block that cannot move: reports lanes that wait for others of their mask. Returns whether any do.
bool report_unmet_masks(Group& group);

}  // namespace kernscope::core::emulator
