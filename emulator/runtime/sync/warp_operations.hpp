#pragma once

#include "emulator/runtime/state/warp.hpp"

namespace kernscope::core::emulator {

class Group;

/// Gives each of `lanes`, which have all arrived, its results of a warp collective.
void perform_warp_operation(Group& group, const Warp& warp, const Suspension& suspension,
                            std::uint32_t lanes);

/// Gives the lanes zeros, after a misuse has been reported.
void give_zeros(const Warp& warp, const Suspension& suspension, std::uint32_t lanes);

}  // namespace kernscope::core::emulator
