#include "emulator/runtime/races/race_detector.hpp"

#include <algorithm>
#include <bit>

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kWord = AccessHistory::kWord;

/// A list with this many racing records has told us what it can, and may be as long as the launch is wide.
constexpr unsigned kRacesSoughtInAList = 64;

bool write_same_value(const Record& a, const Record& b) {
  if (a.kind != AccessKind::Write || b.kind != AccessKind::Write) return false;
  for (unsigned byte = 0; byte < kWord; ++byte) {
    if (((a.bytes & b.bytes) >> byte & 1) != 0 && ((a.value ^ b.value) >> (8 * byte) & 0xff) != 0)
      return false;
  }
  return true;
}

}  // namespace

RaceDetector::RaceDetector(const LaunchState& launch, std::span<const UsedBuffer> buffers)
    : launch_(launch),
      orders_{{{launch.group_size, launch.layout.races.narrow_scopes},
               {launch.group_size, launch.layout.races.narrow_scopes}}} {
  for (const auto& [buffer, usage] : buffers) {
    if (usage.may_race()) watch(*buffer);
  }
}

void RaceDetector::start_group(const Group& group) {
  while (groups_.size() <= group.number())
    groups_.push_back({{launch_.local_bytes, !launch_.layout.races.synchronises}});
  groups_[group.number()].local.clear();
  groups_[group.number()].last_barrier = {};
}

void RaceDetector::end_group(const Group& group) {
  for (HappensBefore& order : orders_) order.end_group(group.index());
}

void RaceDetector::barrier(const Group& group, std::uint32_t site, std::uint32_t flags, Scope scope) {
  LastBarrier& last = groups_[group.number()].last_barrier;
  last = {++clock_, site, flags, std::move(last.all_times)};
  if (launch_.race_sides != nullptr) last.all_times.push_back(clock_);
  if ((flags & kFenceLocal) != 0) orders_[0].barrier(group.index(), clock_, scope);
  if ((flags & kFenceGlobal) != 0) orders_[1].barrier(group.index(), clock_, scope);
}

void RaceDetector::arrive(const Group& group, std::uint32_t channel, std::span<const std::uint32_t> items) {
  ++clock_;
  for (HappensBefore& order : orders_) order.arrive(group.index(), clock_, channel, items);
}

void RaceDetector::depart(const Group& group, std::uint32_t channel, std::span<const std::uint32_t> items) {
  for (HappensBefore& order : orders_) order.depart(group.index(), channel, items);
}

void RaceDetector::fence(const Group& group, std::uint32_t item, std::uint32_t flags, Order order,
                         Scope scope) {
  const Event event{group.index(), ++clock_, item};
  if ((flags & kFenceLocal) != 0) orders_[0].fence(event, order, scope);
  if ((flags & kFenceGlobal) != 0) orders_[1].fence(event, order, scope);
}

std::uint64_t RaceDetector::begin_copy() {
  copy_ends_.push_back(UINT64_MAX);
  return copy_ends_.size() - 1;
}

AccessHistory* RaceDetector::history_of(const Group& group, const Object& object) {
  if (object.space == Space::Local) return &groups_[group.number()].local;
  const auto found = global_.find(object.buffer);
  return found != global_.end() ? &found->second : nullptr;
}

bool RaceDetector::precedes(HappensBefore& order, const Record& earlier, const Record& later) const {
  if (earlier.group == later.group && earlier.item == later.item && !is_copy_item(earlier.item)) return true;
  Event first{earlier.group, earlier.time, owner_of(earlier.item)};
  if (is_copy_item(earlier.item)) {
    first.time = copy_ends_[earlier.time];
    if (first.time == UINT64_MAX) return is_copy_item(later.item) && later.time == earlier.time;
  }
  // A lone work-item's copy follows its own accesses with no barrier.
  return order.precedes(first, {later.group, clock_, launch_.group_size == 1 ? 0U : owner_of(later.item)});
}

void RaceDetector::check_word(AccessHistory& history, const Object& object, std::uint64_t word,
                              const Record& access) {
  HappensBefore& order = order_of(object);
  unsigned races = 0;
  history.for_each_conflict(word, access, [&](const Record& earlier) {
    if (precedes(order, earlier, access)) return true;
    const std::uint64_t byte = word * kWord + std::countr_zero<unsigned>(earlier.bytes & access.bytes);
    const Race race{earlier, access, &object,
                    byte - (object.space == Space::Local ? object.host.arena_offset() : 0),
                    write_same_value(earlier, access)};
    const auto known =
        std::ranges::find(found_, earlier.site, [](const Race& other) { return other.earlier.site; });
    if (known == found_.end()) {
      found_.push_back(race);
    } else if (known->same_value && !race.same_value) {
      *known = race;
    }
    return !launch_.layout.races.synchronises || ++races % kRacesSoughtInAList != 0;
  });
  history.add(word, access, [&](const Record& earlier) { return precedes(order, earlier, access); });
}

void RaceDetector::access(Group& group, std::uint32_t item, std::uint32_t site, AccessKind kind,
                          const Bytespan& bytes) {
  const Object& object = *bytes.object;
  AccessHistory* history = history_of(group, object);
  if (history == nullptr || bytes.size == 0) return;
  const std::uint64_t arena_offset = object.space == Space::Local ? object.host.arena_offset() : 0;
  const std::byte* memory = group.host_address(object, 0) - arena_offset;
  Record record{.group = group.index(),
                .time = is_copy_item(item) ? copy_ends_.size() - 1 : clock_,
                .site = site,
                .item = static_cast<std::uint16_t>(item),
                .kind = kind};
  const std::uint64_t end = arena_offset + bytes.offset + bytes.size;
  for (std::uint64_t at = arena_offset + bytes.offset; at < end; at += kWord - at % kWord) {
    const std::uint64_t count = std::min(kWord - at % kWord, end - at);
    record.bytes = static_cast<std::uint8_t>(((1U << count) - 1) << at % kWord);
    // Memory comes in whole words, since every block's size is rounded up.
    std::memcpy(&record.value, memory + at / kWord * kWord, kWord);
    check_word(*history, object, at / kWord, record);
  }
  for (const Race& race : found_) {
    if (!race.same_value || &object != launch_.reserved_shared)
      report_race(group, race, groups_[group.number()].last_barrier);
  }
  found_.clear();
}

void RaceDetector::atomic(Group& group, std::uint32_t item, std::uint32_t site, AccessKind kind,
                          const Bytespan& bytes, Order order, Scope scope) {
  const bool synchronises = launch_.layout.races.synchronises && bytes.object->space != Space::Private;
  const Event event{group.index(), ++clock_, item};
  const AtomicOperation atomic{bytes.object->address + bytes.offset, bytes.object->space == Space::Local,
                               order, scope};
  // What this atomic acquires cannot excuse the atomic itself: had it come first, it would have learned
  // nothing.
  access(group, item, site, kind, bytes);
  for (HappensBefore& space : orders_) {
    if (synchronises && reads(kind)) space.atomic_read(event, atomic);
    if (synchronises && writes(kind)) space.atomic_write(event, atomic, reads(kind));
  }
  ++clock_;  // Its time stays its own.
}

void calls::record_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                          std::uint64_t offset, std::uint64_t size) {
  const LaunchState& launch = state->group->launch();
  launch.detector->access(*state->group, item, site, launch.layout.sites[site].access,
                          {object, offset, size});
}

void calls::record_atomic(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                          std::uint64_t offset, std::uint64_t size, std::uint32_t wrote, std::uint32_t order,
                          std::uint32_t scope) {
  const LaunchState& launch = state->group->launch();
  launch.detector->atomic(*state->group, item, site,
                          wrote != 0 ? launch.layout.sites[site].access : AccessKind::AtomicRead,
                          {object, offset, size}, static_cast<Order>(order), static_cast<Scope>(scope));
}

void calls::record_fence(GroupState* state, std::uint32_t item, std::uint32_t flags, std::uint32_t order,
                         std::uint32_t scope) {
  state->group->launch().detector->fence(*state->group, item, flags, static_cast<Order>(order),
                                         static_cast<Scope>(scope));
}

}  // namespace kernscope::core::emulator
