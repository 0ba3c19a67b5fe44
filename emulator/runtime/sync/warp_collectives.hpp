#pragma once

#include "emulator/runtime/state/warp.hpp"

namespace kernscope::core::emulator {

class Group;

/// Carries out the warp's warp collectives for which all lanes have arrived. Returns the lanes that may go
/// on.
std::uint32_t run_warp_collectives(Group& group, const Warp& warp);

}  // namespace kernscope::core::emulator
