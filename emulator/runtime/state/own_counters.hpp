#pragma once

// Threads that update a few bins take their cache lines from each other for every atomic. But if a kernel
// only adds to a buffer, say, and never looks at the result, each thread can count in a copy of its own.

#include <vector>

#include "emulator/runtime/state/launch_state.hpp"

namespace kernscope::core::emulator {

class OwnCounters {
 public:
  /// At first, atomics go to the buffers themselves.
  explicit OwnCounters(const LaunchState& launch);

  /// For GroupState::counters.
  [[nodiscard]] std::byte* const* hosts() const { return hosts_.data(); }

  /// Makes the copies that are worth their merging.
  void separate();
  /// When no group runs any more.
  void merge();

 private:
  const LaunchState& launch_;
  std::vector<std::byte*> hosts_;
  std::vector<std::pair<std::size_t, Pages>> copies_;  ///< With their objects.
};

}  // namespace kernscope::core::emulator
