#pragma once

#include <cstdint>

#include "emulator/runtime/state/warp.hpp"
#include "emulator/runtime/state/warp_words.hpp"

namespace kernscope::core::emulator {

class Group;

/// Carries out the warp's collectives for which all lanes have arrived. Returns the lanes that may go
/// on.
std::uint32_t run_warp_collectives(Group& group, const Warp& warp);

/// Gives each of `lanes`, which have all arrived, its results of a warp collective.
void perform_warp_operation(Group& group, const Warp& warp, const Suspension& suspension,
                            std::uint32_t lanes);

/// Gives the lanes zeros, after a misuse has been reported.
void give_zeros(const Warp& warp, const Suspension& suspension, std::uint32_t lanes);

/// Carries out a shuffle at which every lane of `warps` neighbouring warps stands, if it is of the usual
/// kind: all masks are full and all operands are written. Otherwise changes nothing, and returns false.
bool shuffle_full_warps(const WarpWords& first, std::uint32_t warps);

// An OpenCL sub-group is 32 work-items with consecutive linear ids, as a warp is.

/// Carries out the calls that whole sub-groups stand at. Returns whether any work-item moved.
bool advance_sub_groups(Group& group);

/// Nothing can move. Reports the sub-group calls that only some work-items reach, if there are any.
bool report_split_sub_groups(Group& group);

}  // namespace kernscope::core::emulator
