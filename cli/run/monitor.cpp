#include "cli/run/monitor.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <condition_variable>

#include "cli/output/report_text.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cli {
namespace {

constexpr auto kTick = std::chrono::milliseconds(100);
constexpr double kQuietSeconds = 0.5;
/// Kernels stop within moments, but the compiler cannot be stopped at all.
constexpr double kGraceSeconds = 10;
constexpr std::string_view kClearLine = "\r\x1b[K";

RunControl process_control;  // A signal handler can reach nothing else.

void on_interrupt(int /*signal*/) { process_control.cancel = CancelReason::Interrupt; }

}  // namespace

RunControl& interruptible_control() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = static_cast<int>(SA_RESETHAND | SA_RESTART);
  ::sigaction(SIGINT, &action, nullptr);
  action.sa_flags = SA_RESTART;
  ::sigaction(kPassedOnInterrupt, &action, nullptr);
  return process_control;
}

RepeatedInterrupts::RepeatedInterrupts() {
  struct sigaction action{};
  action.sa_handler = on_interrupt;
  action.sa_flags = SA_RESTART;
  ::sigaction(SIGINT, &action, &earlier_);
}

Monitor::Monitor(RunControl& control)
    : control_(control), thread_([this](const std::stop_token& over) { watch(over); }) {}

void Monitor::show(std::string activity, std::uint64_t step, std::uint64_t steps) {
  const std::scoped_lock lock(mutex_);
  activity_ = std::move(activity);
  step_ = step;
  steps_ = steps;
  control_.groups_total = 0;
}

void Monitor::announce(const Finding& finding) {
  const std::scoped_lock lock(mutex_);
  if (auto line = notices_.line_for(finding)) unshown_.emplace_back(Stopwatch(), *std::move(line));
}

std::string Monitor::progress() const {
  const auto total = static_cast<double>(control_.groups_total);
  if (steps_ == 0 || (steps_ == 1 && total == 0)) return "";
  const double part = total == 0 ? 0 : static_cast<double>(control_.groups_done) / total;
  return fmt::format(" {:.0f}%,", 100 * (static_cast<double>(step_) + part) / static_cast<double>(steps_));
}

void Monitor::watch(const std::stop_token& over) {
  const Stopwatch running;
  Stopwatch stopping;
  bool shown = false;
  std::condition_variable_any tick;
  std::unique_lock lock(mutex_);
  while (!tick.wait_for(lock, over, kTick, [&] { return over.stop_requested(); })) {
    if (control_.cancel == CancelReason::None) stopping = {};
    if (stopping.seconds() > kGraceSeconds) {
      const std::string message =
          fmt::format("{}kernscope: error: gave up {}, which did not end when told to stop\n",
                      shown ? kClearLine : "", printable(activity_));
      std::fputs(message.c_str(), stderr);
      ::_exit(static_cast<int>(Verdict::BackendFailed));
    }
    for (; !unshown_.empty() && unshown_.front().first.seconds() > kQuietSeconds; unshown_.pop_front()) {
      std::fputs(fmt::format("{}kernscope: {}\n", shown ? kClearLine : "", printable(unshown_.front().second))
                     .c_str(),
                 stderr);
    }
    if (running.seconds() < kQuietSeconds || !is_terminal(STDERR_FILENO)) continue;
    std::fputs(
        fmt::format("{}{:.60}:{} {:.1f} s", kClearLine, printable(activity_), progress(), running.seconds())
            .c_str(),
        stderr);
    shown = true;
  }
  if (shown) std::fwrite(kClearLine.data(), 1, kClearLine.size(), stderr);
}

}  // namespace kernscope::core::cli
