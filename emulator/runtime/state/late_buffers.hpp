#pragma once

#include <functional>
#include <mutex>

#include "emulator/runtime/memory/device_memory.hpp"

namespace kernscope::core::emulator {

/// A pointer that comes out of memory may lead to any buffer, but a launch must not cost more for each that
/// is alive. So those that it does not name are made ready when a pointer first leads to them.
class LateBuffers {
 public:
  LateBuffers(std::span<const UsedBuffer> ready, std::function<void(Buffer&)> prepare)
      : prepare_(std::move(prepare)) {
    for (const auto& [buffer, usage] : ready) buffer->joined_run = run_;
  }

  void meet(Buffer& buffer) {
    if (buffer.joined_run.load(std::memory_order_acquire) == run_) return;
    const std::scoped_lock lock(mutex_);
    if (buffer.joined_run != run_) prepare_(buffer);
    buffer.joined_run = run_;
  }

  [[nodiscard]] bool has_met(const Buffer& buffer) const { return buffer.joined_run >= run_; }

 private:
  static inline std::atomic<std::uint64_t> runs = 0;

  const std::uint64_t run_ = ++runs;
  std::function<void(Buffer&)> prepare_;
  std::mutex mutex_;
};

}  // namespace kernscope::core::emulator
