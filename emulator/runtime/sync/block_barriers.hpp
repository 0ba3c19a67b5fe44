#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "emulator/runtime/state/warp.hpp"

namespace kernscope::core::emulator {

class GroupScheduler;

/// A CUDA block's sixteen barriers. As in the hardware, they count whole warps.
class BlockBarriers {
 public:
  static constexpr std::uint32_t kCount = 16;

  void reset() {
    barriers_ = {};
    waiting_ = 0;
  }

  [[nodiscard]] bool has_waiting_warps() const { return waiting_ != 0; }

  /// Counts the warps that have newly arrived, and sets each warp's element to its lanes that may go on.
  /// Returns false, having reported it, if a barrier is misused so that the block cannot go on.
  bool pass(GroupScheduler& group, std::span<std::uint32_t> released);

 private:
  struct Barrier {
    std::uint32_t expected = 0;  ///< Warps.
    std::uint32_t arrived = 0;
    std::uint32_t waiting = 0;  ///< A bit for each warp.
  };

  bool arrive(GroupScheduler& group, std::uint32_t index, std::span<std::uint32_t> released);
  bool complete(GroupScheduler& group, std::uint32_t number, std::span<std::uint32_t> released);

  std::array<Barrier, kCount> barriers_;
  std::uint32_t waiting_ = 0;
};

}  // namespace kernscope::core::emulator
