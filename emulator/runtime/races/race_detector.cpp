#include "emulator/runtime/races/race_detector.hpp"

#include <algorithm>
#include <bit>

#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/races/group_races.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kWord = AccessHistory::kWord;

/// A list with this many racing records has told us what it can, and may be as long as the launch is wide.
constexpr unsigned kRacesSoughtInAList = 64;

std::uint64_t arena_offset_of(const Object& object) {
  return object.space == Space::Local ? object.host.arena_offset() : 0;
}

RacyWord word_at(const Group& group, const Object& object, std::uint64_t offset) {
  return {object.address + (offset - offset % kWord), object.space == Space::Local ? group.index() : 0};
}

std::uint32_t asker_of(std::uint32_t item) { return item == kCopyItem ? kWholeGroup : owner_of(item); }

}  // namespace

RaceDetector::RaceDetector(const LaunchState& launch, std::span<const UsedBuffer> buffers) : launch_(launch) {
  for (const auto& [buffer, usage] : buffers) {
    if (usage.may_race()) watch(*buffer);
  }
}

void RaceDetector::note_fence(const Group& group, std::uint32_t site, Scope scope) {
  if (reaches_device(scope)) {
    narrow_fences_.erase(group.index());
  } else {
    narrow_fences_[group.index()] = site;
  }
}

std::uint64_t RaceDetector::begin_copy() {
  copy_ends_.push_back({kInFlight, kInFlight, kInFlight});
  return copy_ends_.size() - 1;
}

void RaceDetector::complete_copy(Group& group, std::uint32_t item, std::uint64_t copy) {
  group.races->for_each_order(kFenceAll, [&](HappensBefore& order, Domain domain) {
    copy_ends_[copy][static_cast<std::size_t>(domain)] =
        item == kCopyItem ? order.end_copy() : order.now(owner_of(item));
  });
}

AccessHistory* RaceDetector::history_of(const Group& group, const Object& object) {
  if (std::optional<AccessHistory>& local = group.races->local_history; local && object.space == Space::Local)
    return &*local;
  const auto found = global_.find(object.buffer);
  return found != global_.end() ? &found->second : nullptr;
}

Ordered RaceDetector::order_of(HappensBefore& order, Domain domain, const Record& earlier,
                               const Record& later) const {
  Event first{earlier.group, earlier.time, asker_of(earlier.item)};
  if (is_copy_item(earlier.item)) {
    first.time = copy_ends_[earlier.time][static_cast<std::size_t>(domain)];
    if (first.time == kInFlight)
      return is_copy_item(later.item) && later.time == earlier.time ? Ordered::Yes : Ordered::No;
  }
  // A lone work-item's copy follows its own accesses with no barrier.
  return order.order_of(first, launch_.group_size == 1 ? 0 : asker_of(later.item));
}

void RaceDetector::note(const Group& group, const Race& race) {
  if (library_races_.excuses(race, word_at(group, *race.object, race.offset))) return;
  const auto known =
      std::ranges::find(found_, race.earlier.site, [](const Race& other) { return other.earlier.site; });
  if (known == found_.end()) {
    found_.push_back(race);
  } else if (severity_of(known->cause) == Severity::Warning && severity_of(race.cause) == Severity::Error) {
    *known = race;
  }
}

void RaceDetector::check_word(const Group& group, AccessHistory& history, const Bytespan& bytes,
                              std::uint64_t word, const Record& access) {
  const Object& object = *bytes.object;
  const Domain domain = domain_of(object);
  HappensBefore& order = group.races->order(domain);
  const RaceChecks& checks = launch_.layout.races;
  unsigned races = 0;
  history.for_each_conflict(word, access, checks.has_scoped_atomics, [&](const Record& earlier) {
    Conflict conflict{earlier, access, domain, order_of(order, domain, earlier, access)};
    if (conflict.order != Ordered::Yes && is_atomic(earlier.kind) && writes(earlier.kind) &&
        !is_atomic(access.kind))
      conflict.order = std::max(conflict.order,
                                order.order_of_atomics(object.address + bytes.offset, asker_of(access.item)));
    if (conflict.order != Ordered::Yes && earlier.kind == AccessKind::Read && !is_copy_item(earlier.item) &&
        order.is_over({earlier.group, earlier.time, earlier.item}, asker_of(access.item)))
      conflict.order = Ordered::Yes;
    conflict.later_has_read =
        launch_.is_strict && conflict.order == Ordered::Weakly && history.has_read(word, access);
    const std::optional<RaceCause> cause = judge(conflict, launch_.layout, launch_.is_strict);
    // Many that store one value, or count in one group, are as slow to walk as many that race.
    const bool is_counted = cause || conflict.order == Ordered::No;
    if (cause) {
      const std::uint64_t byte = word * kWord + std::countr_zero<unsigned>(earlier.bytes & access.bytes);
      note(group, {earlier, access, &object, byte - arena_offset_of(object), *cause});
    }
    return !checks.synchronises || !is_counted || ++races % kRacesSoughtInAList != 0;
  });
  history.add(word, access,
              [&](const Record& earlier) { return order_of(order, domain, earlier, access) != Ordered::No; });
}

bool RaceDetector::may_be_on_flag(const Race& race) const {
  const auto may_be_atomic = [&](const Record& access) {
    return is_atomic(access.kind) || launch_.layout.sites[access.site].traits.may_be_flag;
  };
  return may_be_atomic(race.earlier) && may_be_atomic(race.later) &&
         !(is_atomic(race.earlier.kind) && is_atomic(race.later.kind));
}

void RaceDetector::report(Group& group, Race& race) {
  race.barrier_site = group.races->last_barrier().site;
  race.barrier_flags = group.races->last_barrier().flags;
  for (const Record* side : {&race.later, &race.earlier}) {
    if (const auto fence = narrow_fences_.find(side->group); fence != narrow_fences_.end())
      race.narrow_fence = {fence->second, side->group};
  }
  if (!may_be_on_flag(race)) {
    report_race(launch_, group.faults, race);
    return;
  }
  const RacyWord word = word_at(group, *race.object, race.offset);
  if (flags_.contains(word)) return;
  auto& held = held_[word];
  const auto same = std::ranges::find_if(held, [&](const auto& other) {
    return other.first.earlier.site == race.earlier.site && other.first.later.site == race.later.site &&
           other.first.cause == race.cause;
  });
  // The block may be freed before the launch ends.
  if (DeviceHeap::is_block(*race.object)) race.object = &DeviceHeap::any_block();
  ++(same != held.end() ? *same : held.emplace_back(race, 0)).second;
}

std::vector<Finding> RaceDetector::held_races() const {
  FaultLog faults(launch_);
  for (const auto& [word, held] : held_) {
    for (const auto& [race, count] : held) {
      for (std::uint64_t repeat = 0; repeat < count; ++repeat) report_race(launch_, faults, race);
    }
  }
  return faults.findings();
}

void RaceDetector::access(Group& group, std::uint32_t item, std::uint32_t site, AccessKind kind,
                          const Bytespan& bytes, Extent extent) {
  const Object& object = *bytes.object;
  const RaceTraits& traits = launch_.layout.sites[site].traits;
  AccessHistory* history = history_of(group, object);
  if (history == nullptr || bytes.size == 0 || traits.is_ignored || &object == launch_.reserved_shared)
    return;
  const std::uint64_t arena_offset = arena_offset_of(object);
  const std::byte* memory = group.host_address(object, 0) - arena_offset;
  Record record{.group = group.index(),
                .time = is_copy_item(item) ? static_cast<std::uint32_t>(copy_ends_.size() - 1)
                                           : group.races->order(domain_of(object)).now(item),
                .barriers = static_cast<std::uint32_t>(group.races->barriers_passed()),
                .site = site,
                .item = static_cast<std::uint16_t>(item),
                .extent = extent,
                .kind = traits.kind_for(kind)};
  const std::uint64_t end = arena_offset + bytes.offset + bytes.size;
  for (std::uint64_t at = arena_offset + bytes.offset; at < end; at += kWord - at % kWord) {
    const std::uint64_t count = std::min(kWord - at % kWord, end - at);
    record.bytes = ((1U << count) - 1) << at % kWord;
    // Memory comes in whole words, since every block's size is rounded up.
    std::memcpy(&record.value, memory + at / kWord * kWord, kWord);
    record.rewrites = kind == AccessKind::Write && history->is_as_last_read(at / kWord, record);
    const RacyWord word = word_at(group, object, at - arena_offset);
    if (traits.polls && flags_.insert(word).second) held_.erase(word);
    if (const std::optional<Race> race = library_races_.reveals(record, word)) found_.push_back(*race);
    check_word(group, *history, bytes, at / kWord, record);
  }
  for (Race& race : found_) report(group, race);
  found_.clear();
}

void calls::record_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                          std::uint64_t offset, std::uint64_t size) {
  const LaunchState& launch = state->group->launch();
  launch.detector->access(*state->group, item, site, launch.layout.sites[site].access,
                          {object, offset, size});
}

}  // namespace kernscope::core::emulator
