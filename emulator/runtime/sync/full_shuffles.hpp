#pragma once

#include <cstdint>

#include "emulator/runtime/state/warp_words.hpp"

namespace kernscope::core::emulator {

/// Carries out a shuffle at which every lane of `warps` neighbouring warps stands, if it is of the usual
/// kind: all masks are full and all operands are written. Otherwise changes nothing, and returns false.
bool shuffle_full_warps(const WarpWords& first, std::uint32_t warps);

}  // namespace kernscope::core::emulator
