#pragma once

#include <csignal>
#include <mutex>
#include <string>
#include <thread>

#include "model/backend/backend.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::cli {

/// How a batch interrupts its jobs. They may have had the terminal's SIGINT too, and a second would end them.
inline constexpr int kPassedOnInterrupt = SIGUSR1;

/// The process's one control, which Ctrl-C stops. A second Ctrl-C ends the process.
RunControl& interruptible_control();

/// While it lives, Ctrl-C stops that control however often it comes.
class RepeatedInterrupts : Immovable {
 public:
  RepeatedInterrupts();
  ~RepeatedInterrupts() { ::sigaction(SIGINT, &earlier_, nullptr); }

 private:
  struct sigaction earlier_{};
};

/// Shows a long run's progress on a terminal, and ends the process if work that was stopped does not return.
class Monitor {
 public:
  explicit Monitor(RunControl& control);

  /// `activity` is such as "running saxpy". This piece of work is `step` of `steps`.
  void show(std::string activity, std::uint64_t step = 0, std::uint64_t steps = 0);

 private:
  void watch(const std::stop_token& over);
  [[nodiscard]] std::string progress() const;

  RunControl& control_;
  std::mutex mutex_;
  std::string activity_;
  std::uint64_t step_ = 0;
  std::uint64_t steps_ = 0;
  std::jthread thread_;
};

}  // namespace kernscope::core::cli
