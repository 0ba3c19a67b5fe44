#include "emulator/debugger/stepping/finding_list.hpp"

#include <algorithm>

namespace kernscope::core::emulator::debug {

bool is_repeat(const Finding& a, const Finding& b) {
  const auto key = [](const Finding& finding) {
    return std::tie(finding.kind, finding.severity, finding.where, finding.partner, finding.kernel);
  };
  return key(a) == key(b);
}

bool shows(const RaceSide& side, const Action& action, const Effects& effects) {
  if (action.index != side.who.group || action.group->group().barriers_passed() < side.barriers) return false;
  return std::ranges::any_of(effects.touches, [&](const Touch& touch) {
    return touch.item == side.who.item && touch.overlaps(side.address, 1) &&
           action.group->layout().sites[touch.site].where == side.where;
  });
}

std::optional<WorkItem> culprit(const Finding& finding, const Action& action, const LaunchInfo& launch) {
  // A bad shuffle is blamed on the lane that made it, but shows where another uses the value.
  if (action.kind == Action::Kind::Run && action.count == 1)
    return WorkItem{action.index, action.items.front()};
  return finding.work_item ? launch.item_at(*finding.work_item) : std::nullopt;
}

bool FindingList::is_reported(const Finding& finding) const {
  const Checks& checks = timeline_.engine().reported;
  if (finding.kind == FindingKind::DataRace && !checks.races) return false;
  if (finding.kind == FindingKind::Uninitialized && !checks.uninit) return false;
  return !is_silenced_ || !is_silenced_(finding);
}

bool FindingList::is_awaited(const Finding& finding) const {
  const auto has_met = [&](const Entry& entry) { return entry.met_at && is_repeat(entry.finding, finding); };
  return std::ranges::none_of(entries_, has_met) && is_reported(finding);
}

std::vector<Finding> FindingList::awaited() const {
  std::vector<Finding> findings;
  // After an edit the look-ahead run describes another run.
  if (timeline_.progress().is_edited) return findings;
  std::ranges::copy_if(timeline_.lookahead().findings, std::back_inserter(findings),
                       [&](const Finding& finding) { return is_awaited(finding); });
  return findings;
}

std::size_t FindingList::synchronise(Finding finding, Time when) {
  Entry entry{std::move(finding), when.run, std::nullopt, when};
  const Lookahead& lookahead = timeline_.lookahead();
  if (const auto* sides = lookahead.races.of(entry.finding)) entry.sides = *sides;
  for (const Finding& whole : lookahead.findings) {
    if (!is_repeat(whole, entry.finding) || timeline_.progress().is_edited) continue;
    entry.finding.count = whole.count;
    entry.finding.work_items = whole.work_items;
  }
  const auto known =
      std::ranges::find_if(entries_, [&](const Entry& old) { return is_repeat(old.finding, entry.finding); });
  const auto index = static_cast<std::size_t>(known - entries_.begin());
  entries_.resize(std::max(entries_.size(), index + 1));
  entries_[index] = std::move(entry);
  return index;
}

void FindingList::await_those_after(Time time) {
  for (Entry& entry : entries_) {
    if (entry.met_at > time) entry.met_at.reset();
  }
}

}  // namespace kernscope::core::emulator::debug
