#pragma once

#include <bit>
#include <cstdint>
#include <span>

#include "emulator/abi/kernel_layout.hpp"
#include "emulator/runtime/state/warp_words.hpp"

namespace kernscope::core::emulator {

/// Calls `visit` with each lane of the mask, lowest first.
template <class Visit>
void for_each_lane(std::uint32_t mask, const Visit& visit) {
  for (; mask != 0; mask &= mask - 1) visit(static_cast<std::uint32_t>(std::countr_zero(mask)));
}

/// The lanes whose element is `value`.
inline std::uint32_t lanes_with(std::span<const std::uint32_t, kWarpSize> lanes, std::uint32_t value) {
  std::uint32_t differences = 0;
  for (const std::uint32_t lane : lanes) differences |= lane ^ value;
  if (differences == 0) return kWholeWarp;
  std::uint32_t mask = 0;
  for (std::uint32_t lane = 0; lane < kWarpSize; ++lane) mask |= (lanes[lane] == value ? 1U : 0U) << lane;
  return mask;
}

/// A view of 32 threads of a block. Those beyond the block's end stand as if they had returned.
struct Warp {
  std::uint32_t first_item;
  std::span<const std::uint32_t, kWarpSize> points;
  WarpWords words;

  [[nodiscard]] std::uint32_t live_lanes() const { return ~lanes_with(points, kReturnPoint); }

  /// Calls `visit(point, lanes)` for each place where some of these lanes stand.
  template <class Visit>
  void for_each_converged(std::uint32_t lanes, const Visit& visit) const {
    while (lanes != 0) {
      const std::uint32_t point = points[std::countr_zero(lanes)];
      const std::uint32_t converged = lanes_with(points, point) & lanes;
      visit(point, converged);
      lanes &= ~converged;
    }
  }
};

}  // namespace kernscope::core::emulator
