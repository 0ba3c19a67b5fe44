#include "emulator/debugger/stepping/breakpoints.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "emulator/debugger/stepping/source_places.hpp"
#include "model/findings/finding_text.hpp"
#include "model/support/mapped.hpp"

namespace kernscope::core::emulator::debug {
namespace {

std::vector<std::uint32_t> stops_for(const Breakpoint& breakpoint, const KernelLayout& layout) {
  std::vector<std::uint32_t> stops;
  // A function has been inlined once for each chain of calls, and its stops are in source order.
  std::set<std::vector<std::pair<std::string, SourceLocation>>> calls_seen;
  for (std::uint32_t stop = 0; stop < layout.stepping->frames.size(); ++stop) {
    const SourceFrames& frames = layout.stepping->frames[stop];
    if (frames.empty() || arrival_at(layout, stop) != Arrival::NewLine) continue;
    const SourceFrame& frame = frames.front();
    if (breakpoint.function.empty()) {
      if (frame.where.line == breakpoint.where.line && frame.where.file == breakpoint.where.file)
        stops.push_back(stop);
    } else if (is_function_called(frame.function, breakpoint.function)) {
      std::vector<std::pair<std::string, SourceLocation>> calls{{frame.function, {}}};
      for (const SourceFrame& outer : std::span(frames).subspan(1))
        calls.emplace_back(outer.function, outer.where);
      if (calls_seen.insert(std::move(calls)).second) stops.push_back(stop);
    }
  }
  return stops;
}

}  // namespace

Breakpoints::Entry& Breakpoints::find(int id) {
  const auto found = entries_.find(id);
  if (found == entries_.end()) throw InputError(fmt::format("there is no breakpoint {}", id));
  return found->second;
}

void Breakpoints::check_condition(const BreakpointRequest& request, const Context& context) const {
  if (request.condition.empty()) return;
  if (request.trigger != Trigger::Line) {
    parse_condition(request.condition, environments_.at(context).names);
    return;
  }
  const std::vector<std::uint32_t>& scopes =
      environments_.timeline.engine().source().lines.at(request.where).scopes;
  for (const std::uint32_t& scope : scopes) {
    try {
      parse_condition(request.condition, environments_.outside().names.at({request.where, "", scope}));
      return;
    } catch (const InputError&) {
      if (&scope == &scopes.back()) throw;
    }
  }
}

void Breakpoints::check_filter(const BreakpointRequest& request) const {
  const auto in_no_launch = [&](const auto& lookup, const Size3& id) {
    return std::ranges::none_of(environments_.timeline.launches(),
                                [&](const LaunchInfo& launch) { return (launch.*lookup)(id).has_value(); });
  };
  if (request.work_item && in_no_launch(&LaunchInfo::item_at, *request.work_item))
    throw InputError("no launch has work-item " + format_id(*request.work_item));
  if (request.group && in_no_launch(&LaunchInfo::group_at, *request.group))
    throw InputError("no launch has group " + format_id(*request.group));
  if (request.local_id && in_no_launch(&LaunchInfo::index_in_group, *request.local_id))
    throw InputError("no launch has thread " + format_id(*request.local_id));
}

Breakpoint Breakpoints::add(const BreakpointRequest& request, const Context& context) {
  Entry entry{{request, last_id_ + 1}};
  if (request.trigger != Trigger::Line)
    entry.watched = std::make_unique<Watched>(environments_, request.watched, context, request.trigger);
  check_condition(request, context);
  check_filter(request);
  launch_.reset();
  return (entries_[++last_id_] = std::move(entry)).breakpoint;
}

void Breakpoints::remove(int id) {
  entries_.erase(find(id).breakpoint.id);
  launch_.reset();
}

void Breakpoints::enable(int id, bool enabled) {
  find(id).breakpoint.is_enabled = enabled;
  launch_.reset();
}

void Breakpoints::set_condition(int id, const std::string& condition, const Context& context) {
  Breakpoint changed = find(id).breakpoint;
  changed.condition = condition;
  check_condition(changed, context);
  find(id).breakpoint = changed;
  launch_.reset();
}

std::vector<Breakpoint> Breakpoints::all() const {
  return mapped(entries_, [](const auto& entry) { return entry.second.breakpoint; });
}

void Breakpoints::count(int id) {
  Breakpoint& breakpoint = find(id).breakpoint;
  ++breakpoint.hits;
  if (breakpoint.is_temporary) remove(id);
}

bool Breakpoints::aim(Entry& entry) const {
  const LaunchInfo& launch = environments_.timeline.launch();
  const Breakpoint& breakpoint = entry.breakpoint;
  entry.only_group = breakpoint.group ? launch.group_at(*breakpoint.group) : std::nullopt;
  entry.only_item = breakpoint.local_id ? launch.index_in_group(*breakpoint.local_id) : std::nullopt;
  if ((breakpoint.group && !entry.only_group) || (breakpoint.local_id && !entry.only_item)) return false;
  if (!breakpoint.work_item) return true;
  const std::optional<WorkItem> who = launch.item_at(*breakpoint.work_item);
  if (!who || entry.only_group.value_or(who->group) != who->group ||
      entry.only_item.value_or(who->item) != who->item)
    return false;
  entry.only_group = who->group;
  entry.only_item = who->item;
  return true;
}

void Breakpoints::refresh() {
  if (launch_ == environments_.timeline.now().run.launch) return;
  on_lines_.clear();
  watchpoints_.clear();
  by_point_.clear();
  launch_.reset();
  for (auto& [id, entry] : entries_) {
    entry.conditions.clear();
    if (!entry.breakpoint.is_enabled || !aim(entry)) continue;
    if (entry.watched) {
      watchpoints_.push_back(&entry);
      continue;
    }
    const KernelLayout& layout = environments_.timeline.layout();
    by_point_.resize(layout.suspensions.size());
    const std::vector<std::uint32_t> stops = stops_for(entry.breakpoint, layout);
    for (const std::uint32_t stop : stops) by_point_[stop].push_back(&entry);
    if (!stops.empty()) on_lines_.push_back(&entry);
  }
  launch_ = environments_.timeline.now().run.launch;
}

std::uint64_t Breakpoints::first_of_interest(GroupRange groups) {
  refresh();
  const auto first_passed = [&](const Entry& entry) {
    return entry.only_group ? groups.first_of(*entry.only_group) : groups.first;
  };
  std::uint64_t first = groups.end;
  for (const Entry* entry : on_lines_) first = std::min(first, first_passed(*entry));
  for (const Entry* entry : watchpoints_)
    first = std::min(first, std::max(first_passed(*entry), entry->watched->first_of_interest(groups)));
  return first;
}

bool Breakpoints::wants_touches() {
  refresh();
  return !watchpoints_.empty();
}

std::optional<Hit> Breakpoints::hit_if_wanted(Entry& entry, SteppedGroup& group, std::uint32_t item,
                                              std::uint32_t stop) {
  const WorkItem who{group.group().index(), item};
  if (entry.only_group.value_or(who.group) != who.group || entry.only_item.value_or(item) != item)
    return std::nullopt;
  if (entry.breakpoint.condition.empty()) return Hit{entry.breakpoint.id, who};
  try {
    entry.conditions.resize(group.layout().suspensions.size());
    std::optional<Expression>& condition = entry.conditions[stop];
    if (!condition) {
      const SourceFrames& frames = group.layout().stepping->frames[stop];
      const Names outside = environments_.outside().names;
      condition =
          parse_condition(entry.breakpoint.condition, frames.empty() ? outside : outside.at(frames.front()));
    }
    const Viewpoint view{environments_.timeline.engine(), &group, item};
    const Datum truth = condition->term.value(view, 0);
    have_read_memory_ |= view.has_read_memory;
    if (truth.is_written() && truth.bits != 0) return Hit{entry.breakpoint.id, who};
    return std::nullopt;
  } catch (const InputError& error) {
    return Hit{entry.breakpoint.id, who, error.what()};
  }
}

std::optional<Hit> Breakpoints::hit_at_line(SteppedGroup& group, std::uint32_t item) {
  const std::uint32_t stop = group.point_of(item);
  for (Entry* entry : by_point_[stop]) {
    if (auto hit = hit_if_wanted(*entry, group, item, stop)) return hit;
  }
  return std::nullopt;
}

std::optional<Hit> Breakpoints::hit_by(const Action& action, const Effects& effects) {
  for (Entry* entry : watchpoints_) {
    const std::optional<Contact> contact = entry->watched->contact_in(action, effects);
    if (!contact) continue;
    const std::uint32_t item = contact->who.item;
    if (auto hit = hit_if_wanted(*entry, *action.group, item, action.group->last_point_of(item))) {
      hit->watched = entry->watched.get();
      hit->contact = *contact;
      hit->before = effects.before;
      return hit;
    }
  }
  return std::nullopt;
}

}  // namespace kernscope::core::emulator::debug
