#include "emulator/debugger/stepping/advance.hpp"

#include <algorithm>

namespace kernscope::core::emulator::debug {

bool Advance::wants_touches() {
  races_.clear();
  for (Finding& finding : orders_.stops_for_findings ? list_.awaited() : std::vector<Finding>()) {
    if (const auto* sides = timeline_.lookahead().races.of(finding))
      races_.emplace_back(std::move(finding), sides->front());
  }
  wants_touches_ =
      (orders_.breakpoints != nullptr && orders_.breakpoints->wants_touches()) || !races_.empty();
  return wants_touches_;
}

std::uint64_t Advance::first_of_interest(GroupRange groups) {
  if (orders_.needs_any_group) return groups.first;
  std::uint64_t first =
      orders_.breakpoints != nullptr ? orders_.breakpoints->first_of_interest(groups) : groups.end;
  if (!orders_.stops_for_findings) return first;
  for (const Finding& finding : list_.awaited()) {
    if (const auto group = finding.group ? timeline_.launch().group_at(*finding.group) : std::nullopt)
      first = std::min(first, groups.first_of(*group));
  }
  return first;
}

// A whole round is tried at its start, so that the others stand at the same line when one of them hits.
bool Advance::hits_breakpoint(const Action& action) {
  const bool is_new_round = !std::exchange(has_looked_at_round_, true) || action.starts_round;
  Breakpoints& breakpoints = *orders_.breakpoints;
  looks_again_ &= !is_new_round;
  if (!(is_new_round || looks_again_) || !breakpoints.stand_at(action.group->point_of(action.items.front())))
    return false;
  for (const std::uint32_t item : is_new_round ? action.items : action.items.first(1)) {
    if (orders_.only && *orders_.only != WorkItem{action.index, item}) continue;
    auto found = breakpoints.hit_at_line(*action.group, item);
    if (!found || shown_.has(timeline_.now().run, *action.group, item)) continue;
    hit = std::move(found);
    return true;
  }
  // What a condition has read, those that go first may change.
  if (is_new_round) looks_again_ = breakpoints.have_read_memory();
  return false;
}

bool Advance::before(const Action& action) {
  if (action.kind == Action::Kind::Run) {
    latest = {action.index, action.items.front()};
    if (orders_.breakpoints != nullptr && hits_breakpoint(action)) return true;
  }
  if (orders_.has_arrived && orders_.has_arrived(action)) return true;
  if (orders_.breakpoints != nullptr) orders_.breakpoints->prepare(action);
  return false;
}

bool Advance::meets_finding(const Action& action, const Effects& effects) {
  const auto synchronise = [&](const Finding& finding) {
    findings.push_back(list_.synchronise(finding, effects.before));
    if (before_fault || !orders_.stops_for_findings) return;
    before_fault = effects.before;
    latest = culprit(finding, action, timeline_.launch());
  };
  for (const Finding& finding : effects.findings) {
    if (list_.is_awaited(finding)) synchronise(finding);
  }
  for (const auto& [finding, side] : races_) {
    if (shows(side, action, effects)) synchronise(finding);
  }
  return before_fault.has_value();
}

bool Advance::after(const Action& action, const Effects& effects) {
  // The action will be undone, and prints when it is done again.
  if ((!effects.findings.empty() || !races_.empty()) && meets_finding(action, effects)) return true;
  if (!effects.output.empty()) skipped(effects.output);
  if (orders_.breakpoints == nullptr) return false;
  auto found = orders_.breakpoints->hit_by(action, effects);
  if (!found) return false;
  hit = std::move(found);
  return true;
}

void Advance::skipped(std::string_view output) {
  if (print_ && !output.empty()) print_(output);
}

bool Advance::run_ended() {
  if (before_fault) return false;
  const std::vector<Finding> unmet = list_.awaited();
  for (const Finding& finding : unmet) findings.push_back(list_.synchronise(finding, timeline_.now()));
  return orders_.stops_for_findings && !unmet.empty();
}

}  // namespace kernscope::core::emulator::debug
