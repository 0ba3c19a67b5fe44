#include "emulator/runtime/races/race_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <array>
#include <tuple>

#include "emulator/abi/element_text.hpp"
#include "emulator/runtime/races/race_sides.hpp"
#include "emulator/runtime/state/terms.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator {
namespace {

WorkItem who_made(const Record& access) {
  return {access.group, access.item == kCopyItem ? 0U : owner_of(access.item)};
}

std::string group_name(const LaunchState& launch, std::uint64_t group) {
  return fmt::format("{} {}", terms_of(launch.layout.api).group,
                     format_id(unflatten(group, launch.num_groups)));
}

std::string agent(const LaunchState& launch, const Record& access, bool with_group) {
  std::string name = item_name(launch, who_made(access));
  if (is_copy_item(access.item))
    name = access.item == kCopyItem ? "an asynchronous copy" : "an asynchronous copy by " + name;
  return with_group ? fmt::format("{} of {}", name, group_name(launch, access.group)) : name;
}

std::string_view fence_flag_for(const Object& object) {
  if (object.space == Space::Local) return "CLK_LOCAL_MEM_FENCE";
  return object.is_image ? "CLK_IMAGE_MEM_FENCE" : "CLK_GLOBAL_MEM_FENCE";
}

/// The least that would order two threads of a block.
std::string barrier_between(const LaunchState& launch, const Race& race) {
  const bool in_one_warp = who_made(race.earlier).item / kWarpSize == who_made(race.later).item / kWarpSize;
  if (launch.layout.api != Api::Cuda) {
    // The kernel's sub-group barrier may have the wrong flags.
    if (!in_one_warp || !launch.layout.races.has_warp_epochs || race.object->is_image) return "barrier";
    return fmt::format("barrier with {}", fence_flag_for(*race.object));
  }
  return in_one_warp ? "__syncwarp or __syncthreads" : "__syncthreads";
}

std::string what_barrier_lacks(const LaunchState& launch, const Race& race) {
  std::vector<std::string> fenced;
  if ((race.barrier_flags & kFenceLocal) != 0) fenced.emplace_back("local");
  if ((race.barrier_flags & kFenceGlobal) != 0) fenced.emplace_back("global");
  if ((race.barrier_flags & kFenceImage) != 0) fenced.emplace_back("image");
  return fmt::format("the barrier on line {} fences {} memory; add {}",
                     launch.layout.sites[race.barrier_site].where.line,
                     fenced.empty() ? "no" : fmt::format("only {}", fmt::join(fenced, " and ")),
                     fence_flag_for(*race.object));
}

std::string what_scope_lacks(const LaunchState& launch, const Race& race) {
  const bool is_earlier = !reaches(race.earlier, race.later);
  const Record& narrow = is_earlier ? race.earlier : race.later;
  const Record& other = is_earlier ? race.later : race.earlier;
  const bool two_groups = narrow.group != other.group;
  const std::string whom = two_groups ? group_name(launch, other.group) : item_name(launch, who_made(other));
  if (launch.layout.api == Api::OpenCL) {
    constexpr std::array kScopes{"work_item", "sub_group", "work_group", "device"};
    return fmt::format("memory_scope_{} does not reach {}; use memory_scope_{}",
                       kScopes.at(static_cast<std::size_t>(narrow.extent)), whom,
                       two_groups ? "device" : "work_group");
  }
  const std::string& name = launch.layout.sites[narrow.site].operation;
  if (name.empty())
    return fmt::format("an atomic of block scope does not reach {}; give it device scope", whom);
  return fmt::format("{0}_block does not reach {1}; use {0}", name, whom);
}

std::string what_groups_lack(const LaunchState& launch, const Race& race) {
  const bool is_cuda = launch.layout.api == Api::Cuda;
  if (is_atomic(race.earlier.kind) != is_atomic(race.later.kind))
    return "only one of them is atomic; make both atomic, or order them with fences or another launch";
  if (!launch.layout.races.releases)
    return fmt::format("no barrier orders different {}s; use another launch, or a fence and atomics",
                       terms_of(launch.layout.api).group);
  return fmt::format(
      "no release orders them; the first access needs {} and then an atomic after it, and {} before those if "
      "another {} makes them",
      is_cuda ? "__threadfence()" : "a fence of global memory",
      is_cuda ? "__syncthreads()" : "a barrier with CLK_GLOBAL_MEM_FENCE", terms_of(launch.layout.api).item);
}

std::string what_order_lacks(const LaunchState& launch, const Race& race) {
  const auto line_of = [&](std::uint32_t site) { return launch.layout.sites[site].where.line; };
  const bool two_groups = race.earlier.group != race.later.group;
  if (two_groups && race.narrow_fence) {
    const auto [site, group] = *race.narrow_fence;
    return fmt::format("the fence on line {} does not reach {}; use {}", line_of(site),
                       group_name(launch, group == race.later.group ? race.earlier.group : race.later.group),
                       launch.layout.api == Api::Cuda ? "__threadfence" : "memory_scope_device");
  }
  if (two_groups) return what_groups_lack(launch, race);
  if (race.earlier.item == kCopyItem) {
    return fmt::format("no wait_group_events for the copy on line {} comes first",
                       line_of(race.earlier.site));
  }
  if (is_copy_item(race.earlier.item)) {
    return fmt::format(
        "the copy on line {} needs a wait, and then a barrier before other threads use its data",
        line_of(race.earlier.site));
  }
  if (race.earlier.barriers != race.later.barriers) return what_barrier_lacks(launch, race);
  if (line_of(race.earlier.site) == line_of(race.later.site)) {
    return fmt::format("no {} separates the two accesses on line {}", barrier_between(launch, race),
                       line_of(race.later.site));
  }
  return fmt::format("no {} between lines {} and {}", barrier_between(launch, race),
                     line_of(race.earlier.site), line_of(race.later.site));
}

std::string what_would_mend(const LaunchState& launch, const Race& race) {
  const std::uint32_t line = launch.layout.sites[race.later.site].where.line;
  switch (race.cause) {
    case RaceCause::Scope: return what_scope_lacks(launch, race);
    case RaceCause::ScopesDiffer: return "OpenCL wants both atomics to have the same memory scope";
    case RaceCause::NoAcquire:
      return fmt::format("line {} relies on an atomic that does not acquire; put {} after that atomic", line,
                         launch.layout.api == Api::Cuda ? "__threadfence()" : "an acquire fence");
    case RaceCause::ReadOnlyCache:
      return fmt::format(
          "line {} reads through the read-only cache, which does not see this launch's writes; use a plain "
          "load, not __ldg or const __restrict__",
          line);
    case RaceCause::UnfencedImage:
      return fmt::format(
          "even its own write needs atomic_work_item_fence with CLK_IMAGE_MEM_FENCE before line {}", line);
    default: return what_order_lacks(launch, race);
  }
}

RaceSide side_of(const LaunchState& launch, const Race& race, const Record& access) {
  return {who_made(access), launch.layout.sites[access.site].where, race.object->address + race.offset,
          is_copy_item(access.item) ? 0 : access.barriers};
}

Description describe(const LaunchState& launch, const Race& race, const Record& own, const Record& other) {
  const Declaration& array = *race.object->declaration;
  const std::string element =
      element_text(array, static_cast<std::int64_t>(race.offset - race.offset % array.element_size),
                   array.element_size) +
      buffer_alias(*race.object);
  const bool two_groups = own.group != other.group;
  const Site& there = launch.layout.sites[other.site];
  Description description{
      .message =
          fmt::format("{} {} {}, and {} {} {}{}; {}", agent(launch, own, two_groups), verb_of(own.kind),
                      element, agent(launch, other, two_groups), verb_of(other.kind),
                      race.cause == RaceCause::SameValue ? "the same value" : "it",
                      is_atomic(there.access) && other.kind != AccessKind::AtomicUpdate ? " atomically" : "",
                      what_would_mend(launch, race)),
      .severity = severity_of(race.cause),
      .notes = {{there.where,
                 fmt::format("{} {} {} here", agent(launch, other, true), verb_of(other.kind), element)}},
      .partner = there.where,
      .who = who_made(own),
      .access = access_to(*race.object, own.kind, static_cast<std::int64_t>(race.offset), 1)};
  description.notes.insert(description.notes.end(), there.calls.begin(), there.calls.end());
  return description;
}

}  // namespace

void report_race(const LaunchState& launch, FaultLog& faults, const Race& race) {
  const std::vector<Site>& sites = launch.layout.sites;
  // The same pair gets the same place whichever ran first: the plain write, or else the write, or the later
  // line.
  const auto rank = [&](const Record& access) {
    return std::tuple(access.kind == AccessKind::Write, writes(access.kind), sites[access.site].where.line,
                      sites[access.site].place);
  };
  const bool at_earlier = rank(race.earlier) > rank(race.later);
  const Record& own = at_earlier ? race.earlier : race.later;
  const Record& other = at_earlier ? race.later : race.earlier;
  const std::uint32_t variant =
      sites[other.site].place << 1 | (severity_of(race.cause) == Severity::Warning ? 1 : 0);
  const auto describe_first = [&] {
    Description description = describe(launch, race, own, other);
    if (launch.race_sides != nullptr) {
      launch.race_sides->note({side_of(launch, race, own), side_of(launch, race, other)},
                              description.severity, who_made(race.later));
    }
    return description;
  };
  faults.record(FindingKind::DataRace, own.site, who_made(race.later), describe_first, variant);
}

}  // namespace kernscope::core::emulator
