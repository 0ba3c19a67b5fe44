#pragma once

#include <condition_variable>
#include <exception>
#include <functional>
#include <mutex>
#include <thread>
#include <vector>

#include "model/support/immovable.hpp"

namespace kernscope::core::emulator {

/// Threads that are started when first needed and then kept.
class ThreadPool : Immovable {
 public:
  /// With 0, one thread for each core that this process may use.
  explicit ThreadPool(unsigned size);
  ~ThreadPool();

  [[nodiscard]] unsigned size() const { return size_; }

  /// Runs `work` on this thread and on up to `threads - 1` others, and waits for them. A thread that wakes
  /// only after the caller's own run has ended is not used. Rethrows the first exception.
  void run(unsigned threads, const std::function<void()>& work);

 private:
  void serve();
  void attempt(const std::function<void()>& work);

  unsigned size_;
  std::mutex mutex_;
  std::condition_variable wake_;
  std::condition_variable finished_;
  const std::function<void()>* work_ = nullptr;
  unsigned wanted_ = 0;
  unsigned busy_ = 0;
  bool closing_ = false;
  std::exception_ptr failure_;
  std::vector<std::thread> helpers_;
};

}  // namespace kernscope::core::emulator
