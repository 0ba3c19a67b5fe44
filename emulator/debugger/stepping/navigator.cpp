#include "emulator/debugger/stepping/navigator.hpp"

#include <algorithm>

#include "emulator/debugger/stepping/step_goal.hpp"

namespace kernscope::core::emulator::debug {
namespace {

using Reason = Stop::Reason;
using Ending = Timeline::Ending;

std::optional<std::uint32_t> item_if(bool holds, std::uint32_t item) {
  return holds ? std::optional(item) : std::nullopt;
}

}  // namespace

void Navigator::stand_at(const Position& position) {
  if (position.time < timeline_.now()) shown_.clear();
  if (position.time != timeline_.now()) timeline_.travel(position.time);
  focus_ = position.focus && timeline_.find(position.focus->group) != nullptr ? position.focus : std::nullopt;
}

Stop Navigator::undoing_failure(const std::function<Stop()>& motion) {
  const Position start = position();

  try {
    Stop stop = motion();
    if (timeline_.now() < start.time) shown_.clear();
    std::erase_if(trail_, [&](const Footprint& step) { return step.to.time > timeline_.now(); });
    if (stop.reason == Reason::Arrived && timeline_.is_over()) stop.reason = Reason::End;
    return stop;
  } catch (const InputError&) {
    stand_at(start);
    throw;
  }
}

void Navigator::mark_shown(bool whole_group) {
  if (!focus_) return;
  const SteppedGroup& group = environments_.group_of(focus_);
  for (std::uint32_t item = 0; item < group.size(); ++item) {
    if (item == focus_->item || (whole_group && group.point_of(item) == group.point_of(focus_->item)))
      shown_.add(timeline_.now().run, group, item);
  }
}

Stop Navigator::stop_for(const Hit& hit) {
  Stop stop{.reason = Reason::Breakpoint, .breakpoint = hit.id, .problem = hit.problem};
  if (hit.watched != nullptr) {
    const Time after = timeline_.now();
    stop.reason = Reason::Watchpoint;
    stop.access = hit.contact.where;
    stop.has_written = hit.contact.has_written;
    stop.element = hit.watched->name_at(hit.contact.offset);
    stop.after = hit.watched->value_at(hit.contact.offset);
    timeline_.travel(hit.before);
    stop.before = hit.watched->value_at(hit.contact.offset);
    timeline_.travel(after);
  }
  stand_at({timeline_.now(), hit.who});
  breakpoints_.count(hit.id);
  return stop;
}

Stop Navigator::report_failed_launch() {
  Stop stop{Reason::Finding};
  focus_.reset();
  for (const Finding& finding : timeline_.lookahead().findings) {
    if (finding.kind != FindingKind::Hang && finding.kind != FindingKind::Limit) continue;
    stop.findings.push_back(findings_.synchronise(finding, timeline_.now()));
    if (finding.work_item) stand_at({timeline_.now(), timeline_.launch().item_at(*finding.work_item)});
  }
  return stop;
}

Stop Navigator::advance(Advance::Orders orders, std::optional<Time> limit) {
  const Position start = position();
  const bool stops_for_findings = orders.stops_for_findings;
  findings_.await_those_after(start.time);
  Advance watcher(timeline_, findings_, shown_, print_, std::move(orders));
  const Ending ending = timeline_.run(watcher, limit);
  Stop stop;
  if (watcher.before_fault) {
    stop.reason = Reason::Finding;
    timeline_.travel(*watcher.before_fault);
    stand_at({timeline_.now(), watcher.latest});
  } else if (watcher.hit) {
    stop = stop_for(*watcher.hit);
  } else if (ending == Ending::Refused || ending == Ending::Deadlocked) {
    stop = report_failed_launch();
    if (!focus_) stand_at({timeline_.now(), watcher.latest});
  } else {
    stand_at({timeline_.now(), watcher.latest ? watcher.latest : start.focus});
    if (ending == Ending::Interrupted) stop.reason = Reason::Interrupted;
    if (stops_for_findings && !watcher.findings.empty()) stop.reason = Reason::Finding;
  }
  stop.findings.insert(stop.findings.begin(), watcher.findings.begin(), watcher.findings.end());
  return stop;
}

Stop Navigator::enter_next_item(Breakpoints* breakpoints) {
  const auto starts_line = [](const Action& action) {
    return action.kind == Action::Kind::Run &&
           action.group->arrival_of(action.items.front()) != Arrival::WithinLine;
  };
  return advance({.breakpoints = breakpoints, .has_arrived = starts_line, .needs_any_group = true});
}

Stop Navigator::step_forwards(const Move& move, WorkItem who) {
  const SteppedGroup& group = environments_.group_of(who);
  bool all_are_over = group.is_over(who.item);
  for (std::uint32_t item = 0; move.whole_group && item < group.size(); ++item)
    all_are_over &= group.is_over(item);
  if (all_are_over) return enter_next_item(&breakpoints_);
  StepGoal goal(move, group, who.item);
  const RunId run = timeline_.now().run;
  // A fault can end the group before the work-item has arrived.
  const auto is_gone = [&] { return timeline_.now().run != run || timeline_.find(who.group) == nullptr; };
  bool has_arrived = false;
  Stop stop =
      advance({.breakpoints = &breakpoints_,
               .only = move.whole_group ? std::nullopt : std::optional(who),
               .has_arrived =
                   [&](const Action& action) { return has_arrived = is_gone() || goal.is_reached(action); },
               .needs_any_group = true});
  if (!has_arrived) return stop;
  focus_ = is_gone() ? std::nullopt : std::optional(WorkItem{who.group, goal.item()});
  if (!focus_) return enter_next_item(&breakpoints_);
  if (group.is_over(goal.item())) stop.reason = Reason::ItemFinished;
  return stop;
}

Stop Navigator::forwards(const Move& move) {
  if (timeline_.is_over()) return {Reason::End};
  const Policy::Kind kind = move.whole_group ? Policy::Kind::Group : Policy::Kind::Item;
  timeline_.choose(focus_ ? Policy{kind, *focus_} : Policy{});
  mark_shown(move.whole_group);
  if (move.motion == Motion::Continue) return advance({&breakpoints_});
  if (move.motion == Motion::Launch)
    return advance({&breakpoints_}, Time{timeline_.run_after(timeline_.now().run)});
  return focus_ ? step_forwards(move, *focus_) : enter_next_item(&breakpoints_);
}

Stop Navigator::step_backwards(const Move& move) {
  const Position start = position();
  Query query{.first_of_interest = [](GroupRange groups) { return groups.end - 1; }};
  query.before = [](const Action& action) -> std::optional<std::uint32_t> {
    if (action.kind != Action::Kind::Run) return std::nullopt;
    return item_if(action.group->arrival_of(action.items.front()) != Arrival::WithinLine,
                   action.items.front());
  };
  if (focus_) {
    query = Query::in_group(focus_->group);
    query.before = [whole_group = move.whole_group, item = focus_->item,
                    goal =
                        StepGoal(move, environments_.group_of(focus_), focus_->item)](const Action& action) {
      if (action.kind != Action::Kind::Run) return std::optional<std::uint32_t>();
      const bool runs = whole_group ? action.starts_round && std::ranges::binary_search(action.items, item)
                                    : action.items.front() == item;
      return item_if(runs && goal.accepts(*action.group, item), item);
    };
  }
  const Found found = find_last(timeline_, query);
  stand_at(found.position.value_or(start));
  if (found.position) return {};
  return {found.ending == Ending::Interrupted ? Reason::Interrupted : Reason::NoEarlierStep};
}

Stop Navigator::continue_backwards() {
  const Position start = position();
  std::optional<Hit> latest;
  const auto keep = [&](std::optional<Hit> hit) -> std::optional<std::uint32_t> {
    if (!hit) return std::nullopt;
    latest = std::move(hit);
    return latest->who.item;
  };
  const Query query{
      .first_of_interest = [&](GroupRange groups) { return breakpoints_.first_of_interest(groups); },
      .wants_touches = [&] { return breakpoints_.wants_touches(); },
      .before =
          [&](const Action& action) {
            breakpoints_.prepare(action);
            const bool may_hit = action.kind == Action::Kind::Run &&
                                 breakpoints_.stand_at(action.group->point_of(action.items.front()));
            return keep(may_hit ? breakpoints_.hit_at_line(*action.group, action.items.front())
                                : std::nullopt);
          },
      .after = [&](const Action& action,
                   const Effects& effects) { return keep(breakpoints_.hit_by(action, effects)); }};
  const bool has_any = std::ranges::any_of(breakpoints_.all(), &Breakpoint::is_enabled);
  const Found found = has_any ? find_last(timeline_, query) : Found{};
  if (!found.position || !latest) {
    const bool is_interrupted = found.ending == Ending::Interrupted;
    stand_at(is_interrupted ? start : Position{});
    return {is_interrupted ? Reason::Interrupted : Reason::NoEarlierStep};
  }
  Time time = found.position->time;
  if (latest->watched != nullptr) ++time.tick;
  timeline_.travel(time);
  Stop stop = stop_for(*latest);
  stand_at(*found.position);
  return stop;
}

Stop Navigator::backwards(const Move& move) {
  if (move.motion == Motion::Continue) return continue_backwards();
  if (!trail_.empty() && trail_.back().to == position() && trail_.back().motion == move.motion) {
    stand_at(trail_.back().from);
    trail_.pop_back();
    return {};
  }
  if (move.motion != Motion::Launch) return step_backwards(move);
  const RunId run = timeline_.now().run;
  const bool has_begun = timeline_.progress().has_begun();
  if (!has_begun && run == RunId{}) return {Reason::NoEarlierStep};
  stand_at({{has_begun ? run : timeline_.run_before(run)}});
  return {};
}

Stop Navigator::move(const Move& move) {
  if (move.backwards) return backwards(move);
  const Position start = position();
  Stop stop = forwards(move);
  // Ctrl-C may have come between two groups.
  if (stop.reason == Reason::Interrupted && !focus_ && !timeline_.is_over()) {
    if (Stop entered = enter_next_item(nullptr); entered.reason != Reason::Arrived) return entered;
  }
  if (move.motion == Motion::Step || move.motion == Motion::Next)
    trail_.push_back({start, position(), move.motion});
  return stop;
}

Stop Navigator::go_to(RunId run) {
  if (Time{run} > timeline_.now()) return advance({.stops_for_findings = false}, Time{run});
  stand_at({{run}});
  return {};
}

Stop Navigator::seek(const Query& query, RunId run, const std::string& complaint) {
  const Position start = position();
  const Found found = find_first(timeline_, query, run);
  if (!found.position && found.ending != Ending::Interrupted) throw InputError(complaint);
  stand_at(found.position.value_or(start));
  return {found.position ? Reason::Arrived : Reason::Interrupted};
}

Stop Navigator::go_to(WorkItem who) {
  if (!timeline_.is_over() && timeline_.find(who.group) != nullptr) {
    focus_ = who;
    return {};
  }
  if (timeline_.is_over() || timeline_.progress().has_started(who.group)) {
    Query query = Query::in_group(who.group);
    query.before = [&](const Action&) { return std::optional(who.item); };
    const RunId run = timeline_.is_over() ? timeline_.run_before(timeline_.now().run) : timeline_.now().run;
    Stop stop = seek(query, run, "that group never starts");
    stop.has_gone_back = stop.reason == Reason::Arrived;
    return stop;
  }
  timeline_.choose({Policy::Kind::Group, who});
  Stop stop = advance({.has_arrived = [&](const Action&) { return timeline_.find(who.group) != nullptr; }});
  if (stop.reason == Reason::Arrived) stand_at({timeline_.now(), who});
  return stop;
}

Stop Navigator::go_to(const Write& write) {
  Query query = Query::in_group(write.who.group);
  query.before = [&](const Action& action) {
    const std::uint32_t item = write.who.item;
    const bool acts =
        action.kind == Action::Kind::Run ? action.items.front() == item && !write.by_group : write.by_group;
    return item_if(acts && action.group->steps_of(item) == write.step, item);
  };
  return seek(query, write.run,
              "the run has changed, and no longer makes that write; ask for the history again");
}

Stop Navigator::go_to(const FindingList::Entry& entry, bool other_side) {
  const Finding& finding = entry.finding;
  if (other_side && !entry.sides) throw InputError("only a data race has another side");
  const LaunchInfo& launch = timeline_.launches()[entry.run.launch];
  std::optional<WorkItem> who = finding.work_item ? launch.item_at(*finding.work_item) : std::nullopt;
  if (entry.met_at && finding.kind == FindingKind::Hang) {
    stand_at({*entry.met_at, who});
    return {};
  }
  const RaceSide* side = entry.sides ? &entry.sides->at(other_side ? 1 : 0) : nullptr;
  if (side != nullptr) who = side->who;
  if (!who) throw InputError("that finding concerns a whole launch, so there is no access to go to");
  Query query = Query::in_group(who->group);
  query.wants_touches = [&] { return side != nullptr; };
  query.after = [&](const Action& action, const Effects& effects) -> std::optional<std::uint32_t> {
    if (side != nullptr) return item_if(shows(*side, action, effects), side->who.item);
    for (const Finding& seen : effects.findings) {
      if (is_repeat(seen, finding)) return culprit(seen, action, launch).value_or(*who).item;
    }
    return std::nullopt;
  };
  return seek(query, entry.run,
              "that access does not happen in the order in which the debugger runs the work-items");
}

}  // namespace kernscope::core::emulator::debug
