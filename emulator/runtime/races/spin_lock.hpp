#pragma once

#include <atomic>
#include <thread>

namespace kernscope::core::emulator {

/// For sections so short that sleeping in the kernel would cost far more. Zeros are an open one.
class SpinLock {
 public:
  void lock() {
    constexpr unsigned kTriesBeforeYielding = 1000;
    while (is_held_.exchange(true, std::memory_order_acquire)) {
      for (unsigned tries = 0; is_held_.load(std::memory_order_relaxed); ++tries) {
        if (tries > kTriesBeforeYielding) std::this_thread::yield();
      }
    }
  }
  void unlock() { is_held_.store(false, std::memory_order_release); }

 private:
  std::atomic<bool> is_held_ = false;
};

}  // namespace kernscope::core::emulator
