#pragma once

#include <csignal>
#include <deque>
#include <mutex>
#include <string>
#include <thread>

#include "model/backend/backend.hpp"
#include "model/findings/finding_text.hpp"
#include "model/support/immovable.hpp"
#include "model/support/stopwatch.hpp"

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
  /// The finding gets a line on standard error, unless the run ends very soon.
  void announce(const Finding& finding);

 private:
  void watch(const std::stop_token& over);
  [[nodiscard]] std::string progress() const;

  RunControl& control_;
  std::mutex mutex_;
  std::string activity_;
  std::uint64_t step_ = 0;
  std::uint64_t steps_ = 0;
  EarlyNotices notices_;
  std::deque<std::pair<Stopwatch, std::string>> unshown_;
  std::jthread thread_;
};

}  // namespace kernscope::core::cli
