#include "emulator/runtime/faults/sync_faults.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>

#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/state/terms.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator {
namespace {

/// The work-items at one suspension point.
struct ItemSet {
  WorkItem first;
  std::uint64_t count = 0;
};

using ItemSets = std::map<std::uint32_t, ItemSet>;

void count_stops(const Group& group, ItemSets& item_sets) {
  for (std::uint32_t item = 0; item < group.points().size(); ++item) {
    ItemSet& item_set = item_sets[group.points()[item]];
    if (item_set.count++ == 0) item_set.first = {group.index(), item};
  }
}

std::string_view call_at(const Suspension& suspension) {
  if (suspension.is_barrier()) return "barrier";
  if (suspension.is_for_sub_group) return "sub-group function";
  const auto* collective = suspension.as<at::GroupCollective>();
  if (collective == nullptr) return "warp operation";
  if (collective->op == GroupOp::Copy) return "asynchronous copy";
  return collective->op == GroupOp::Wait ? "wait" : "work-group function";
}

/// Appends where a set of work-items stands and, since one line may be reached by several calls, how it got
/// there.
void note_item_set(const LaunchState& launch, std::uint32_t point, const ItemSet& item_set,
                   std::vector<Note>& notes) {
  const Suspension& suspension = launch.layout.suspensions[point];
  const std::string who =
      fmt::format("{}, first {}", counted(item_set.count, terms_of(launch.layout.api).item),
                  item_name(launch, item_set.first));
  if (suspension.is<at::Return>()) {
    notes.push_back({{}, "returned from the kernel: " + who});
    return;
  }
  const Site& site = launch.layout.sites[suspension.site];
  std::string doing = suspension.is<at::Trap>() ? "trapped here" : "in this loop";
  if (suspension.is_barrier() || suspension.is<at::GroupCollective, at::WarpCollective>())
    doing = fmt::format("waiting at this {}", call_at(suspension));
  notes.push_back({site.where, fmt::format("{}: {}", doing, who)});
  notes.insert(notes.end(), site.calls.begin(), site.calls.end());
}

std::vector<Note> other_item_sets(const LaunchState& launch, const ItemSets& item_sets,
                                  std::uint32_t except) {
  std::vector<Note> notes;
  for (const auto& [point, item_set] : item_sets) {
    if (point != except) note_item_set(launch, point, item_set, notes);
  }
  return notes;
}

std::string what_traps(TrapCause cause) {
  if (cause == TrapCause::BadCall)
    return "calls through a pointer that is not the address of a function of this type";
  if (cause == TrapCause::DeepRecursion) return "recurses so deeply that the call stack overflows";
  return "traps, or reaches code marked unreachable";
}

/// The thread count that the first thread at a counted barrier gave it; 0 anywhere else.
std::uint32_t threads_awaited(const Group& group, const Suspension& suspension, std::uint32_t item) {
  return suspension.is<at::NamedBarrier>() ? group.warp(item / kWarpSize).words.input(0)[item % kWarpSize]
                                           : 0;
}

std::string_view cause_of_hang(const LaunchState& launch, bool deadlocked) {
  if (deadlocked) return "deadlock";
  return launch.control.cancel == CancelReason::Interrupt ? "interrupted" : "the time limit was reached";
}

}  // namespace

void report_traps(Group& group) {
  for (std::uint32_t item = 0; item < group.points().size(); ++item) {
    const Suspension& suspension = group.suspension_of(item);
    const auto* trap = suspension.as<at::Trap>();
    if (trap == nullptr || trap->cause == TrapCause::Reported) continue;
    group.report(trap->cause == TrapCause::BadCall ? FindingKind::InvalidPointer : FindingKind::Trap,
                 suspension.site, item, [&] {
                   return Description{fmt::format("{}; its {} is abandoned", what_traps(trap->cause),
                                                  terms_of(group.launch().layout.api).group)};
                 });
  }
}

void report_divergence(Group& group) {
  const LaunchState& launch = group.launch();
  // The first suspension point in source order is the one that the others went past.
  std::uint32_t point = UINT32_MAX;
  for (const std::uint32_t other : group.points()) {
    if (other != kReturnPoint && !launch.layout.suspensions[other].is<at::Spin>())
      point = std::min(point, other);
  }
  invariant(point != UINT32_MAX, "a group that cannot move has a work-item that waits");
  const Suspension& suspension = launch.layout.suspensions[point];
  const auto describe = [&] {
    ItemSets item_sets;
    count_stops(group, item_sets);
    const ItemSet& item_set = item_sets[point];
    const Terms terms = terms_of(launch.layout.api);
    const std::uint32_t awaited = threads_awaited(group, suspension, item_set.first.item);
    return Description{
        .message = awaited != 0
                       ? fmt::format("this barrier waits for {} threads, but that many never arrive; {} here",
                                     awaited, counted(item_set.count, "thread"))
                       : fmt::format("only {} of the {}'s {} {}s {} this {}; all must, or none",
                                     item_set.count, terms.group, launch.group_size, terms.item,
                                     item_set.count == 1 ? "reaches" : "reach", call_at(suspension)),
        .notes = other_item_sets(launch, item_sets, point)};
  };
  const FindingKind kind =
      suspension.is_barrier() ? FindingKind::BarrierDivergence : FindingKind::CollectiveMisuse;
  for (std::uint32_t item = 0; item < group.points().size(); ++item) {
    if (group.points()[item] == point) group.report(kind, suspension.site, item, describe);
  }
}

Finding describe_hang(const LaunchState& launch, std::vector<const Group*> unfinished, std::uint64_t finished,
                      bool deadlocked) {
  std::ranges::sort(unfinished, {}, &Group::index);
  ItemSets item_sets;
  for (const Group* group : unfinished) count_stops(*group, item_sets);
  const std::uint64_t total = volume(launch.num_groups);
  const Note progress{{},
                      fmt::format("of {}, {} had finished and {} had not started",
                                  counted(total, terms_of(launch.layout.api).group), finished,
                                  total - finished - unfinished.size())};
  const std::string_view cause = cause_of_hang(launch, deadlocked);

  // The lowest work-item in a loop is the one that would not end: later ones only started after the
  // cancellation.
  const ItemSets::value_type* stuck = nullptr;
  for (const auto& entry : item_sets) {
    const bool loops = launch.layout.suspensions[entry.first].is<at::Spin, at::Cancelled>();
    if (loops && (stuck == nullptr || entry.second.first < stuck->second.first)) stuck = &entry;
  }
  if (stuck == nullptr) {
    return {.kind = FindingKind::Hang,
            .message = fmt::format("{} before kernel '{}' ended", cause, launch.kernel_name),
            .where = launch.layout.sites.front().where,
            .kernel = launch.kernel_name,
            .related = {progress}};
  }
  const auto& [point, item_set] = *stuck;
  Description description{
      .message = fmt::format("{}: {} in this loop{}", cause,
                             counted(item_set.count, terms_of(launch.layout.api).item),
                             deadlocked ? ", and nothing that is running can end it" : ""),
      .notes = other_item_sets(launch, item_sets, point)};
  description.notes.push_back(progress);
  Finding finding = make_finding(launch, FindingKind::Hang, launch.layout.suspensions[point].site,
                                 item_set.first, std::move(description));
  finding.count = finding.work_items = item_set.count;
  return finding;
}

}  // namespace kernscope::core::emulator
