#include "emulator/runtime/races/race_text.hpp"

#include <fmt/format.h>

#include <tuple>

#include "emulator/abi/element_text.hpp"
#include "emulator/runtime/races/happens_before.hpp"
#include "emulator/runtime/races/race_sides.hpp"
#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/state/terms.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator {
namespace {

WorkItem who_made(const Record& access) {
  return {access.group, access.item == kCopyItem ? 0U : owner_of(access.item)};
}

std::string agent(const LaunchState& launch, const Record& access, bool with_group) {
  std::string name = item_name(launch, who_made(access));
  if (is_copy_item(access.item))
    name = access.item == kCopyItem ? "an asynchronous copy" : "an asynchronous copy by " + name;
  if (!with_group) return name;
  return fmt::format("{} of {} {}", name, terms_of(launch.layout.api).group,
                     format_id(unflatten(access.group, launch.num_groups)));
}

/// The least that would order two threads of a block.
std::string_view barrier_between(const LaunchState& launch, const Race& race) {
  if (launch.layout.api != Api::Cuda) return "barrier";
  const bool in_one_warp = who_made(race.earlier).item / kWarpSize == who_made(race.later).item / kWarpSize;
  return in_one_warp ? "__syncwarp or __syncthreads" : "__syncthreads";
}

std::string what_is_missing(const LaunchState& launch, const Race& race, const LastBarrier& barrier) {
  const auto line_of = [&](std::uint32_t site) { return launch.layout.sites[site].where.line; };
  if (race.earlier.group != race.later.group) {
    return fmt::format("no barrier orders different {}s; use another launch, or a fence and atomics",
                       terms_of(launch.layout.api).group);
  }
  if (race.earlier.item == kCopyItem) {
    return fmt::format("no wait_group_events for the copy on line {} comes first",
                       line_of(race.earlier.site));
  }
  if (is_copy_item(race.earlier.item)) {
    return fmt::format(
        "the copy on line {} needs a wait, and then a barrier before other threads use its data",
        line_of(race.earlier.site));
  }
  if (barrier.time > race.earlier.time) {
    std::string_view fenced = (barrier.flags & kFenceLocal) != 0 ? "only local memory" : "no memory";
    if ((barrier.flags & kFenceGlobal) != 0) fenced = "only global memory";
    return fmt::format("the barrier on line {} fences {}", line_of(barrier.site), fenced);
  }
  if (line_of(race.earlier.site) == line_of(race.later.site)) {
    return fmt::format("no {} separates the two accesses on line {}", barrier_between(launch, race),
                       line_of(race.later.site));
  }
  return fmt::format("no {} between lines {} and {}", barrier_between(launch, race),
                     line_of(race.earlier.site), line_of(race.later.site));
}

RaceSide side_of(const LaunchState& launch, const Race& race, const Record& access,
                 const LastBarrier& barrier) {
  const bool is_timed = access.group == race.later.group && !is_copy_item(access.item);
  const auto passed = std::ranges::upper_bound(barrier.all_times, is_timed ? access.time : 0);
  return {who_made(access), launch.layout.sites[access.site].where, race.object->address + race.offset,
          static_cast<std::uint64_t>(passed - barrier.all_times.begin())};
}

Description describe(const LaunchState& launch, const Race& race, const Record& own, const Record& other,
                     const LastBarrier& barrier) {
  const Declaration& array = *race.object->declaration;
  const std::string element =
      element_text(array, static_cast<std::int64_t>(race.offset - race.offset % array.element_size),
                   array.element_size) +
      buffer_alias(*race.object);
  const bool two_groups = own.group != other.group;
  const Site& there = launch.layout.sites[other.site];
  Description description{
      .message = fmt::format(
          "{} {} {}, and {} {} {}{}; {}", agent(launch, own, two_groups), verb_of(own.kind), element,
          agent(launch, other, two_groups), verb_of(other.kind), race.same_value ? "the same value" : "it",
          is_atomic(other.kind) && other.kind != AccessKind::AtomicUpdate ? " atomically" : "",
          what_is_missing(launch, race, barrier)),
      .severity = race.same_value ? Severity::Warning : Severity::Error,
      .notes = {{there.where,
                 fmt::format("{} {} {} here", agent(launch, other, true), verb_of(other.kind), element)}},
      .partner = there.where,
      .who = who_made(own),
      .access = access_to(*race.object, own.kind, static_cast<std::int64_t>(race.offset), 1)};
  description.notes.insert(description.notes.end(), there.calls.begin(), there.calls.end());
  return description;
}

}  // namespace

void report_race(Group& group, const Race& race, const LastBarrier& barrier) {
  const std::vector<Site>& sites = group.launch().layout.sites;
  // The same pair gets the same place whichever ran first: the plain write, or else the write, or the later
  // line.
  const auto rank = [&](const Record& access) {
    return std::tuple(access.kind == AccessKind::Write, writes(access.kind), sites[access.site].where.line,
                      sites[access.site].place);
  };
  const bool at_earlier = rank(race.earlier) > rank(race.later);
  const Record& own = at_earlier ? race.earlier : race.later;
  const Record& other = at_earlier ? race.later : race.earlier;
  const std::uint32_t variant = sites[other.site].place << 1 | (race.same_value ? 1 : 0);
  const LaunchState& launch = group.launch();
  const auto describe_first = [&] {
    Description description = describe(launch, race, own, other, barrier);
    if (launch.race_sides != nullptr) {
      launch.race_sides->note({side_of(launch, race, own, barrier), side_of(launch, race, other, barrier)},
                              description.severity, who_made(race.later));
    }
    return description;
  };
  group.faults.record(FindingKind::DataRace, own.site, who_made(race.later), describe_first, variant);
}

}  // namespace kernscope::core::emulator
