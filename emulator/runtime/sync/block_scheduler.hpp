#pragma once

#include "emulator/runtime/sync/block_barriers.hpp"

namespace kernscope::core::emulator {

/// Moves on a CUDA block whose threads stand at warp collectives, or at different places.
class BlockScheduler {
 public:
  enum class Progress : std::uint8_t { Moved, Stuck, Abandoned };

  void reset() { barriers_.reset(); }
  /// Their barrier must then be completed here, even once the whole block stands at it.
  [[nodiscard]] bool has_waiting_warps() const { return barriers_.has_waiting_warps(); }
  Progress advance(GroupScheduler& group);

 private:
  BlockBarriers barriers_;
};

}  // namespace kernscope::core::emulator
