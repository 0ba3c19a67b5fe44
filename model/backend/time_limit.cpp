#include "model/backend/time_limit.hpp"

#include <algorithm>
#include <condition_variable>
#include <mutex>

#include "model/support/helper_thread.hpp"

namespace kernscope::core {
namespace {

/// Longer would overflow the clock.
constexpr double kMaxSeconds = 1e9;
constexpr double kShortestWait = 1e-3;

/// Leaves any other reason, such as an interrupt, standing.
void change_stop(RunControl& control, CancelReason from, CancelReason to) {
  control.cancel.compare_exchange_strong(from, to);
}

}  // namespace

TimeLimit::TimeLimit(RunControl& control, std::optional<double> seconds, CancelReason reason)
    : control_(control), reason_(reason) {
  if (!seconds) return;
  const auto seconds_left = [&control, clock = Stopwatch(),
                             limit = std::min(*seconds, kMaxSeconds) - control.compiling.seconds()] {
    return limit + control.compiling.seconds() - clock.seconds();
  };
  timer_ = helper_thread<std::jthread>([&control, reason, seconds_left](const std::stop_token& over) {
    std::mutex mutex;
    std::unique_lock lock(mutex);
    while (!over.stop_requested() && seconds_left() > 0) {
      const std::chrono::duration<double> wait(std::max(seconds_left(), kShortestWait));
      std::condition_variable_any().wait_for(lock, over, wait, [] { return false; });
    }
    if (!over.stop_requested()) change_stop(control, CancelReason::None, reason);
  });
}

TimeLimit::~TimeLimit() {
  timer_ = {};
  change_stop(control_, reason_, CancelReason::None);
}

}  // namespace kernscope::core
