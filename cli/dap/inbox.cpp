#include "cli/dap/inbox.hpp"

#include <algorithm>

namespace kernscope::core::cli::dap {
namespace {

/// A script may send all its requests at once, and leave.
constexpr auto kGrace = std::chrono::seconds(10);

bool sets_breakpoints(const Json& request) {
  const Json& command = request.at("command");
  return command == "setBreakpoints" || command == "setFunctionBreakpoints" ||
         command == "setDataBreakpoints";
}

bool ends_session(const Json& request) {
  return request.at("command") == "disconnect" || request.at("command") == "terminate";
}

}  // namespace

bool Inbox::wants_pause_locked() const {
  const auto is_pause = [](const Json& request) { return request.at("command") == "pause"; };
  return is_abandoned_ || std::ranges::any_of(waiting_, is_pause) ||
         (!waiting_.empty() && ends_session(waiting_.front()));
}

bool Inbox::wants_pause() {
  const std::scoped_lock lock(mutex_);
  return wants_pause_locked();
}

void Inbox::attend_during_motion() {
  if (!threads_) return;
  for (; !waiting_.empty() && waiting_.front().at("command") == "threads"; waiting_.pop_front())
    channel_.respond(waiting_.front(), *threads_);
  if (wants_pause_locked() || (can_resume_ && !waiting_.empty() && sets_breakpoints(waiting_.front())))
    control_.cancel = CancelReason::Interrupt;
}

void Inbox::read_all() {
  std::string fault;
  try {
    for (std::optional<Json> request = Channel::receive(); request; request = Channel::receive()) {
      if ((*request)["type"] != "request") continue;
      const std::scoped_lock lock(mutex_);

      waiting_.push_back(*request);
      attend_during_motion();
      changed_.notify_all();
      if (request->at("command") == "disconnect") break;
    }
  } catch (const InputError& error) {
    fault = error.what();
  }
  std::unique_lock lock(mutex_);
  has_ended_ = true;
  fault_ = fault;
  changed_.notify_all();
  is_abandoned_ = !changed_.wait_for(lock, kGrace, [&] { return is_closed_; });
  attend_during_motion();
}

std::optional<Json> Inbox::take() {
  std::unique_lock lock(mutex_);
  changed_.wait(lock, [&] { return has_ended_ || !waiting_.empty(); });
  control_.cancel = CancelReason::None;
  if (waiting_.empty()) {
    is_closed_ = true;
    changed_.notify_all();
    return std::nullopt;
  }
  Json request = std::move(waiting_.front());
  waiting_.pop_front();
  return request;
}

std::optional<Json> Inbox::take_breakpoints() {
  const std::scoped_lock lock(mutex_);
  if (waiting_.empty() || wants_pause_locked() || !sets_breakpoints(waiting_.front())) return std::nullopt;
  Json request = std::move(waiting_.front());
  waiting_.pop_front();
  return request;
}

void Inbox::begin_motion(Json threads, bool can_resume) {
  const std::scoped_lock lock(mutex_);
  threads_ = std::move(threads);
  can_resume_ = can_resume;
  control_.cancel = CancelReason::None;
  attend_during_motion();
}

void Inbox::end_motion() {
  const std::scoped_lock lock(mutex_);
  threads_.reset();
}

}  // namespace kernscope::core::cli::dap
