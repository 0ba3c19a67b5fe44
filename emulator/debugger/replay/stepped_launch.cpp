#include "emulator/debugger/replay/stepped_launch.hpp"

#include "emulator/runtime/scheduler/scheduler.hpp"
#include "model/support/mapped.hpp"

namespace kernscope::core::emulator::debug {

void Progress::note_started(GroupRange groups) {
  if (groups.first == next) {
    next = groups.end;
  } else {
    started_ahead.insert(groups.first);
  }
  while (started_ahead.erase(next) != 0) ++next;
}

SteppedLaunch::SteppedLaunch(std::unique_ptr<LaunchState> state, Progress& progress, Records& records)
    : state_(std::move(state)), progress_(progress), records_(records), max_live_(max_live_groups(*state_)) {}

SteppedGroup* SteppedLaunch::find(std::uint64_t group) const {
  const auto found = live_.find(group);
  return found != live_.end() ? found->second : nullptr;
}

std::vector<std::uint64_t> SteppedLaunch::live_groups() const {
  return mapped(live_, [](const auto& entry) { return entry.first; });
}

bool SteppedLaunch::has_stalled() const {
  constexpr unsigned kWakesTried = 3;
  return idle_wakes_ != 0 && idle_wakes_ % kWakesTried == 0;
}

Action SteppedLaunch::next(const Policy& policy) {
  if (policy.kind != Policy::Kind::InOrder) {
    if (!progress_.has_started(policy.who.group)) return {Action::Kind::Start, policy.who.group};
    if (SteppedGroup* group = find(policy.who.group); group != nullptr && !group->is_parked)
      return policy.kind == Policy::Kind::Item ? group->next_for(policy.who.item) : group->next();
  }
  if (!awake_.empty()) return awake_.front()->next();
  const bool may_start = progress_.next < state_->groups.end && live_.size() < max_live_;
  return {may_start ? Action::Kind::Start : Action::Kind::Wake, progress_.next};
}

void SteppedLaunch::start(Action& action) {
  if (unused_.empty()) unused_.push_back(&groups_.emplace_back(*state_, records_));
  action.group = unused_.back();
  unused_.pop_back();
  live_[action.index] = action.group;
  awake_.push_back(action.group);
  progress_.note_started({action.index, action.index + 1});
  action.group->start(action.index);
}

void SteppedLaunch::wake_one() {
  parked_.front()->is_parked = false;
  awake_.push_back(parked_.front());
  parked_.pop_front();
}

void SteppedLaunch::perform(Action& action) {
  if (action.kind == Action::Kind::Start) {
    start(action);
    return;
  }
  if (action.kind == Action::Kind::Wake) {
    while (!parked_.empty()) wake_one();
    ++idle_wakes_;
    return;
  }
  const SteppedGroup::Result result = action.group->perform(action);
  if (result == SteppedGroup::Result::Idled) return;
  if (result != SteppedGroup::Result::Parks) idle_wakes_ = 0;
  if (result == SteppedGroup::Result::Moved) return;
  std::erase(awake_, action.group);
  if (result == SteppedGroup::Result::Parks) {
    action.group->is_parked = true;
    parked_.push_back(action.group);
    return;
  }
  live_.erase(action.index);
  unused_.push_back(action.group);
  ++progress_.finished;
  if (!parked_.empty()) wake_one();
}

void SteppedLaunch::abandon_groups() {
  for (const auto& [index, group] : std::exchange(live_, {})) unused_.push_back(group);
  awake_.clear();
  parked_.clear();
  idle_wakes_ = 0;
  state_->printed_bytes = 0;
}

}  // namespace kernscope::core::emulator::debug
