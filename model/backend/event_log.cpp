#include "model/backend/event_log.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

namespace kernscope::core {

double seconds_now() {
  return std::chrono::duration<double>(std::chrono::steady_clock::now().time_since_epoch()).count();
}

void EventLog::add(TimeSpan span) {
  const std::scoped_lock lock(mutex_);
  if (++added_ <= kMaxLoggedEvents) spans_.push_back(std::move(span));
}

void EventLog::add(Activity activity, std::string name, const Track& track, double start) {
  add({activity, std::move(name), track.device, track.name, start, seconds_now() - start});
}

void EventLog::add_launch(const std::string& name, const Track& track, double start, const Outcome& outcome) {
  // A driver does not say when it compiles, so its every delay is reported as that. No compiler is this
  // quick.
  constexpr double kShortestCompile = 1e-3;
  const double whole = seconds_now() - start;
  const double running = std::min(outcome.run_seconds, whole);
  const double compiling = std::min(outcome.compile_seconds, whole - running);
  if (compiling >= kShortestCompile)
    add({Activity::Compile, "compile " + name, track.device, track.name, start, compiling});
  add({Activity::Launch, name, track.device, track.name, start + whole - running, running});
}

std::vector<TimeSpan> EventLog::spans() const {
  const std::scoped_lock lock(mutex_);
  if (added_ > kMaxLoggedEvents) {
    throw InputError(
        fmt::format("a profile holds at most {} events, but there were {}; profile a shorter run",
                    kMaxLoggedEvents, added_));
  }
  return spans_;
}

void EventLog::clear() {
  const std::scoped_lock lock(mutex_);
  spans_ = {};
  added_ = 0;
}

}  // namespace kernscope::core
