#include "emulator/debugger/replay/timeline.hpp"

#include <algorithm>

namespace kernscope::core::emulator::debug {
namespace {

// timeline.hpp explains the idea.
//
// A launch that takes more seconds than this, or never ends, is stepped without a look-ahead run. It gets
// another try, with a longer limit, whenever stepping has taken as long as the last try.
constexpr double kFirstTimeLimit = 2;
constexpr double kTimeLimitGrowth = 4;
// A smaller launch is stepped sooner than a build that traces it is compiled.
constexpr double kLeastTracedSeconds = 0.005;
constexpr std::uint64_t kLeastTracedItems = 1 << 16;

std::optional<Time> earlier(std::optional<Time> a, std::optional<Time> b) {
  if (a && b) return std::min(*a, *b);
  return a ? a : b;
}

}  // namespace

Timeline::Timeline(const Engine& engine, std::vector<LaunchInfo> launches)
    : engine_(engine), launches_(std::move(launches)), checkpoints_(engine) {
  checkpoints_.keep({});
}

RunId Timeline::run_after(RunId run) const {
  return run.repeat + 1 < launches_[run.launch].repeat ? RunId{run.launch, run.repeat + 1}
                                                       : RunId{run.launch + 1};
}

RunId Timeline::run_before(RunId run) const {
  if (run.repeat != 0) return {run.launch, run.repeat - 1};
  return run.launch == 0 ? run : RunId{run.launch - 1, launches_[run.launch - 1].repeat - 1};
}

const KernelLayout& Timeline::layout() {
  const KernelLayout*& known = layouts_[now_.run.launch];
  const ReadyLaunch& ready = engine_.launches[now_.run.launch];
  if (known == nullptr) {
    known = &engine_.launcher.compile_for_stepping(ready, stepping_).layout;
  }
  return *known;
}

Policy Timeline::policy_now() const {
  const auto next = policies_.upper_bound(now_);
  if (next == policies_.begin() || std::prev(next)->first.run != now_.run) return {};
  const Policy& policy = std::prev(next)->second;
  // A policy lapses when its group has finished.
  return progress_.has_started(policy.who.group) && find(policy.who.group) == nullptr ? Policy{} : policy;
}

std::optional<Time> Timeline::next_entry() const {
  const auto after_now = [&](const auto& log) {
    const auto next = log.upper_bound(now_);
    return next != log.end() ? std::optional(next->first) : std::nullopt;
  };
  return earlier(after_now(policies_), after_now(edits_));
}

void Timeline::drop_future() {
  policies_.erase(policies_.lower_bound(now_), policies_.end());
  edits_.erase(edits_.lower_bound(now_), edits_.end());
  checkpoints_.drop_after(now_.run);
  lookaheads_.erase(lookaheads_.upper_bound(now_.run), lookaheads_.end());
}

void Timeline::choose(const Policy& policy) {
  const bool drops_edit = edits_.lower_bound(now_) != edits_.end();
  if (!drops_edit && !next_entry() && policy_now() == policy) return;
  if (drops_edit && !progress_.has_begun()) lookaheads_.erase(now_.run);
  if (drops_edit) horizon_ = now_;
  drop_future();
  policies_[now_] = policy;
}

void Timeline::edit(Edit edit) {
  if (!progress_.has_begun()) lookaheads_.erase(now_.run);
  drop_future();
  horizon_ = now_;
  const Time time = now_;
  apply(edits_[time] = std::move(edit));
}

void Timeline::apply(const Edit& edit) {
  const WorkItem who = edit.who.value_or(WorkItem{});
  const Viewpoint view{engine_, find(who.group), who.item, edit.level};
  for (const auto& [place, data] : edit.pieces) {
    view.write(place, data);
    // The journal does not record edits of buffers.
    if (place.is_in_memory() && engine_.memory.find(place.address()) != nullptr) anchor_.reset();
  }
  progress_.is_edited = progress_.has_begun();
  ++now_.tick;
}

void Timeline::allow_edits() {
  if (std::exchange(stepping_, Stepping::Editable) == Stepping::Editable) return;
  layouts_.clear();
  const Time present = now_;
  restore(present.run);
  travel(present);
}

void Timeline::leave_stepping() {
  stepped_.reset();
  anchor_.reset();
}

void Timeline::restore(RunId run) {
  horizon_ = horizon();
  leave_stepping();
  const auto& [start, snapshot] = checkpoints_.nearest(run);
  checkpoints_.restore(snapshot);
  now_ = {start};
  progress_ = {};
}

Time Timeline::restart_before(Time end) const {
  if (anchor_ && anchor_->time < end) return anchor_->time;
  return {checkpoints_.nearest(end == Time{end.run} ? run_before(end.run) : end.run).first};
}

void Timeline::travel(Time target) {
  horizon_ = horizon();
  if (target < now_ && anchor_ && anchor_->time <= target) {
    stepped_->abandon_groups();
    records_.journal.undo();
    now_ = anchor_->time;
    progress_ = anchor_->progress;
  } else if (target < now_ || checkpoints_.nearest(target.run).first > now_.run) {
    restore(target.run);
  }
  // The present is now at or before the target, and the rest is replay.
  Watcher nobody;
  bool was_interrupted = false;
  for (Ending ending = Ending::Interrupted; ending == Ending::Interrupted || ending == Ending::Deadlocked;) {
    ending = run(nobody, target);
    was_interrupted |= ending == Ending::Interrupted;
  }
  if (was_interrupted) engine_.control.cancel = CancelReason::Interrupt;
}

Timeline::Ending Timeline::run(Watcher& watcher, std::optional<Time> limit) {
  for (;;) {
    if (limit && now_ >= *limit) return Ending::Reached;
    if (const auto edit = edits_.find(now_); edit != edits_.end()) {
      apply(edit->second);
      continue;
    }
    if (is_over()) return Ending::Over;
    const std::optional<Time> pause = earlier(limit, next_entry());
    if (const auto ending = is_idle() ? between_groups(watcher, pause) : step_groups(watcher, pause))
      return *ending;
  }
}

void Timeline::look_ahead_if_due(bool must_conclude) {
  Lookahead& lookahead = lookaheads_[now_.run];
  const bool is_first = lookahead.time_limit == 0;
  if (lookahead.is_conclusive || progress_.is_edited ||
      (!must_conclude && stepped_seconds_ < lookahead.time_limit))
    return;
  leave_stepping();
  const bool has_checkpoint = now_ == Time{checkpoints_.nearest(now_.run).first};
  const Checkpoints::Snapshot present =
      has_checkpoint ? checkpoints_.nearest(now_.run).second : checkpoints_.capture();
  const Checkpoints::Snapshot start = progress_.has_begun() ? lookahead.start : present;
  const double time_limit = is_first ? kFirstTimeLimit : kTimeLimitGrowth * lookahead.time_limit;
  // A try that spent most of its time compiling is made again.
  for (bool is_at_start = !progress_.has_begun();; is_at_start = false) {
    if (!is_at_start) checkpoints_.restore(start);
    try {
      lookahead = look_ahead(engine_, engine_.launches[now_.run.launch],
                             must_conclude ? std::nullopt : std::optional(time_limit));
    } catch (...) {
      checkpoints_.restore(present);
      throw;
    }
    if (lookahead.is_conclusive || lookahead.time_limit > time_limit / 2 ||
        engine_.control.cancel != CancelReason::None)
      break;
  }
  if (!lookahead.is_conclusive) lookahead = {.time_limit = time_limit, .start = start};
  stepped_seconds_ = 0;
  before_results_ = present;
  if (lookahead.is_conclusive) seconds_[now_.run.launch] = lookahead.seconds;
  if (!lookahead.is_order_free || progress_.has_begun()) drop_results();
}

void Timeline::drop_results() {
  if (const auto present = std::exchange(before_results_, std::nullopt)) checkpoints_.restore(*present);
}

std::uint64_t Timeline::first_writer(GroupRange groups, DeviceAddress address, std::uint64_t size) {
  Lookahead& lookahead = lookaheads_[now_.run];
  if (lookahead.seconds < kLeastTracedSeconds && volume(launch().geometry.global) < kLeastTracedItems)
    return groups.first;
  auto known = lookahead.writers.find({address, size});
  if (known == lookahead.writers.end() || known->second.first_tried > groups.first) {
    leave_stepping();
    if (before_results_) checkpoints_.restore(*before_results_);
    if (!before_results_) before_results_ = checkpoints_.capture();
    std::optional<WritingGroups> found = trace_groups(engine_, engine_.launches[now_.run.launch],
                                                      {groups.first, volume(launch().groups)}, address, size);
    drop_results();
    if (!found) return groups.first;
    known = lookahead.writers.insert_or_assign({address, size}, *std::move(found)).first;
  }
  const auto next = known->second.groups.lower_bound(groups.first);
  return next != known->second.groups.end() ? groups.first_of(*next) : groups.end;
}

GroupRange Timeline::groups_to_skip(Watcher& watcher, std::optional<Time> limit) {
  GroupRange groups{progress_.next, volume(launch().groups)};
  if (!lookahead().is_order_free || progress_.is_edited || policy_now() != Policy{}) return {};
  if (!progress_.started_ahead.empty()) groups.end = *progress_.started_ahead.begin();
  if (limit && limit->run == now_.run)
    groups.end = std::min(groups.end, groups.first + limit->segment - now_.segment);
  if (groups.first < groups.end) groups.end = watcher.first_of_interest(groups);
  return groups;
}

std::optional<Timeline::Ending> Timeline::between_groups(Watcher& watcher, std::optional<Time> limit) {
  if (is_interrupted()) return Ending::Interrupted;
  look_ahead_if_due(false);
  Lookahead& lookahead = lookaheads_[now_.run];
  if (lookahead.is_refused) return Ending::Refused;

  GroupRange groups;
  try {
    groups = groups_to_skip(watcher, limit);
  } catch (...) {
    drop_results();
    throw;
  }
  // If nothing needs stepping, the look-ahead run has already left the right memory.
  const bool skips_all = before_results_ && groups.end == volume(launch().groups);
  if (skips_all) before_results_.reset();
  drop_results();
  std::string output = std::exchange(lookahead.output, {});
  if (groups.first == groups.end) return step_groups(watcher, limit);

  if (!skips_all) {
    leave_stepping();
    Outcome outcome = run_quickly(engine_, engine_.launches[now_.run.launch], groups);
    if (!outcome.completed) {
      // An interrupt has left some groups half done, so memory has to be made again.
      const Time present = now_;
      is_interrupted();
      restore(present.run);
      travel(present);
      return Ending::Interrupted;
    }
    output = std::move(outcome.output);
  }
  watcher.skipped(output);
  progress_.note_started(groups);
  progress_.finished += groups.end - groups.first;
  return end_segment(watcher);
}

void Timeline::enter_stepping() {
  if (!stepped_) {
    const ReadyLaunch& ready = engine_.launches[now_.run.launch];
    stepped_ = std::make_unique<SteppedLaunch>(engine_.launcher.prepare_stepping(ready, stepping_), progress_,
                                               records_);
  }
  if (!is_idle()) return;
  records_.journal.clear();
  // The journal cannot bring back a block that was freed.
  if (!layout().uses_heap) anchor_ = {now_, progress_};
}

std::optional<Timeline::Ending> Timeline::perform(Action& action, Watcher& watcher) {
  records_.touches.clear();
  const std::size_t known_faults = action.group != nullptr ? action.group->group().faults.size() : 0;
  stepped_->perform(action);
  Effects effects{now_, records_.touches};
  now_.tick += action.count;
  if (action.group == nullptr)
    return stepped_->has_stalled() && lookahead().deadlocks ? std::optional(Ending::Deadlocked)
                                                            : std::nullopt;
  Group& group = action.group->group();
  if (group.faults.size() != known_faults) effects.findings = group.faults.findings();
  for (const auto& [index, text] : group.output) effects.output += text;
  group.output.clear();
  return watcher.after(action, effects) ? std::optional(Ending::Stopped) : std::nullopt;
}

std::optional<Timeline::Ending> Timeline::step_groups(Watcher& watcher, std::optional<Time> limit) {
  enter_stepping();
  records_.wants_touches = watcher.wants_touches();
  const Policy policy = policy_now();
  const std::uint64_t last_tick =
      limit && Time{now_.run, now_.segment, limit->tick} == *limit ? limit->tick : UINT64_MAX;
  const bool is_plain = lookahead().is_order_free && lookahead().findings.empty() && !progress_.is_edited &&
                        !has_any<at::Spin>(layout().suspensions);
  const Stopwatch clock;
  std::optional<Ending> ending;
  do {
    if (engine_.control.cancel.load(std::memory_order_relaxed) != CancelReason::None && is_interrupted())
      return Ending::Interrupted;
    Action action = stepped_->next(policy);
    if (watcher.before(action)) return Ending::Stopped;
    if (is_plain && action.items.size() > 1 && watcher.allows_whole_round())
      action.count = std::min(action.items.size(), last_tick - now_.tick);
    ending = perform(action, watcher);
  } while (!ending && !stepped_->is_idle() && now_.tick < last_tick);
  stepped_seconds_ += clock.seconds();
  if (!is_idle()) return ending;
  const std::optional<Ending> at_segment_end = end_segment(watcher);
  return ending ? ending : at_segment_end;
}

std::optional<Timeline::Ending> Timeline::end_segment(Watcher& watcher) {
  now_ = {now_.run, progress_.finished};
  if (progress_.finished < volume(launch().groups)) return std::nullopt;
  look_ahead_if_due(true);  // The launch is now known to end, and its findings come from that run.
  const bool stops = watcher.run_ended();
  leave_stepping();
  now_ = {run_after(now_.run)};
  progress_ = {};
  stepped_seconds_ = 0;
  if (!is_over()) checkpoints_.keep(now_.run);
  return stops ? std::optional(Ending::Stopped) : std::nullopt;
}

}  // namespace kernscope::core::emulator::debug
