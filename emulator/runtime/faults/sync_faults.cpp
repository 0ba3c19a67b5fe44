#include "emulator/runtime/faults/sync_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/state/terms.hpp"
#include "model/findings/finding_text.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator {
namespace {

/// The work-items at one stop point.
struct Crowd {
  WorkItem first;
  std::uint64_t count = 0;
};

using Crowds = std::map<std::uint32_t, Crowd>;

void count_stops(const Group& group, Crowds& crowds) {
  for (std::uint32_t item = 0; item < group.stops().size(); ++item) {
    Crowd& crowd = crowds[group.stops()[item]];
    if (crowd.count++ == 0) crowd.first = {group.index(), item};
  }
}

std::string_view call_at(const StopPoint& stop) {
  if (stop.is_barrier()) return "barrier";
  if (stop.is_for_sub_group) return "sub-group function";
  if (stop.kind == StopKind::Meeting) return "warp operation";
  if (stop.collective == Collective::Copy) return "asynchronous copy";
  return stop.collective == Collective::Wait ? "wait" : "work-group function";
}

/// Appends where a crowd stands and, since one line may be reached by several calls, how it got there.
void note_crowd(const LaunchState& launch, std::uint32_t point, const Crowd& crowd,
                std::vector<Note>& notes) {
  const StopPoint& stop = launch.layout.stops[point];
  const std::string who = fmt::format("{}, first {}", counted(crowd.count, terms_of(launch.layout.api).item),
                                      item_name(launch, crowd.first));
  if (stop.kind == StopKind::Return) {
    notes.push_back({{}, "returned from the kernel: " + who});
    return;
  }
  const Site& site = launch.layout.sites[stop.site];
  std::string doing = stop.kind == StopKind::Trap ? "trapped here" : "in this loop";
  if (stop.kind == StopKind::Barrier || stop.kind == StopKind::Collective || stop.kind == StopKind::Meeting)
    doing = fmt::format("waiting at this {}", call_at(stop));
  notes.push_back({site.where, fmt::format("{}: {}", doing, who)});
  notes.insert(notes.end(), site.calls.begin(), site.calls.end());
}

std::vector<Note> other_crowds(const LaunchState& launch, const Crowds& crowds, std::uint32_t except) {
  std::vector<Note> notes;
  for (const auto& [point, crowd] : crowds) {
    if (point != except) note_crowd(launch, point, crowd, notes);
  }
  return notes;
}

std::string what_traps(TrapCause cause) {
  if (cause == TrapCause::BadCall)
    return "calls through a pointer that is not the address of a function of this type";
  if (cause == TrapCause::DeepRecursion) return "recurses so deeply that the call stack overflows";
  return "traps, or reaches code marked unreachable";
}

/// The thread count that the first thread at a counted barrier gave it; 0 for any other stop.
std::uint32_t threads_awaited(const Group& group, const StopPoint& stop, std::uint32_t item) {
  return stop.kind == StopKind::Meeting ? group.warp(item / kWarpSize).words.input(0)[item % kWarpSize] : 0;
}

std::string_view cause_of_hang(const LaunchState& launch, bool deadlocked) {
  if (deadlocked) return "deadlock";
  return launch.control.stop == StopReason::Interrupt ? "interrupted" : "the time limit was reached";
}

}  // namespace

void report_traps(Group& group) {
  for (std::uint32_t item = 0; item < group.stops().size(); ++item) {
    const StopPoint& stop = group.launch().layout.stops[group.stops()[item]];
    const auto cause = static_cast<TrapCause>(stop.form);
    if (stop.kind != StopKind::Trap || cause == TrapCause::Reported) continue;
    group.report(cause == TrapCause::BadCall ? FindingKind::InvalidPointer : FindingKind::Trap, stop.site,
                 item, [&] {
                   return Description{fmt::format("{}; its {} is abandoned", what_traps(cause),
                                                  terms_of(group.launch().layout.api).group)};
                 });
  }
}

void report_divergence(Group& group) {
  const LaunchState& launch = group.launch();
  // The first stop in source order is the one that the others went past.
  std::uint32_t point = UINT32_MAX;
  for (const std::uint32_t stop : group.stops()) {
    if (stop != kReturnPoint && launch.layout.stops[stop].kind != StopKind::Spin)
      point = std::min(point, stop);
  }
  const StopPoint& stop = launch.layout.stops[point];
  const auto describe = [&] {
    Crowds crowds;
    count_stops(group, crowds);
    const Crowd& crowd = crowds[point];
    const Terms terms = terms_of(launch.layout.api);
    const std::uint32_t awaited = threads_awaited(group, stop, crowd.first.item);
    return Description{
        .message = awaited != 0
                       ? fmt::format("this barrier waits for {} threads, but that many never arrive; {} here",
                                     awaited, counted(crowd.count, "thread"))
                       : fmt::format("only {} of the {}'s {} {}s {} this {}; all must, or none", crowd.count,
                                     terms.group, launch.group_size, terms.item,
                                     crowd.count == 1 ? "reaches" : "reach", call_at(stop)),
        .notes = other_crowds(launch, crowds, point)};
  };
  const FindingKind kind = stop.is_barrier() ? FindingKind::BarrierDivergence : FindingKind::CollectiveMisuse;
  for (std::uint32_t item = 0; item < group.stops().size(); ++item) {
    if (group.stops()[item] == point) group.report(kind, stop.site, item, describe);
  }
}

Finding describe_hang(const LaunchState& launch, std::vector<const Group*> unfinished, std::uint64_t finished,
                      bool deadlocked) {
  std::ranges::sort(unfinished, {}, &Group::index);
  Crowds crowds;
  for (const Group* group : unfinished) count_stops(*group, crowds);
  const std::uint64_t total = volume(launch.num_groups);
  const Note progress{{},
                      fmt::format("of {}, {} had finished and {} had not started",
                                  counted(total, terms_of(launch.layout.api).group), finished,
                                  total - finished - unfinished.size())};
  const std::string_view cause = cause_of_hang(launch, deadlocked);

  // The lowest work-item in a loop is the one that would not end: later ones only started after the stop.
  const Crowds::value_type* stuck = nullptr;
  for (const auto& entry : crowds) {
    const StopKind kind = launch.layout.stops[entry.first].kind;
    const bool loops = kind == StopKind::Spin || kind == StopKind::Cancelled;
    if (loops && (stuck == nullptr || entry.second.first < stuck->second.first)) stuck = &entry;
  }
  if (stuck == nullptr) {
    return {.kind = FindingKind::Hang,
            .message = fmt::format("{} before kernel '{}' ended", cause, launch.kernel_name),
            .where = launch.layout.sites.front().where,
            .kernel = launch.kernel_name,
            .related = {progress}};
  }
  const auto& [point, crowd] = *stuck;
  Description description{
      .message =
          fmt::format("{}: {} in this loop{}", cause, counted(crowd.count, terms_of(launch.layout.api).item),
                      deadlocked ? ", and nothing that is running can end it" : ""),
      .notes = other_crowds(launch, crowds, point)};
  description.notes.push_back(progress);
  Finding finding = make_finding(launch, FindingKind::Hang, launch.layout.stops[point].site, crowd.first,
                                 std::move(description));
  finding.count = finding.work_items = crowd.count;
  return finding;
}

}  // namespace kernscope::core::emulator
