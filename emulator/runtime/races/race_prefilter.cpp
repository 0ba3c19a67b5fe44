#include "emulator/runtime/races/race_prefilter.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <ranges>

#include "emulator/runtime/races/group_races.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr unsigned kEpochBits = 20;
constexpr unsigned kEpochBitsInPhase = 12;
/// A chunk that is claimed with it belongs to no group.
constexpr std::uint64_t kNoOwner = 1;

constexpr unsigned kLaunchBits = 61;

bool differ_in(unsigned shift, std::uint64_t cell, std::uint64_t stamp) {
  return (cell ^ stamp) >> shift != 0;
}

std::uint64_t stamp_of(std::uint64_t epoch, std::uint32_t item) {
  return epoch + (std::uint64_t{item} << kItemShift);
}

std::span<std::uint64_t> cells_in(std::uint64_t* cells, unsigned shift, std::uint64_t start,
                                  std::uint64_t size) {
  return {cells + (start >> shift), cells + ((start + size - 1) >> shift) + 1};
}

std::span<Slot> slots_in(const Pages& slots, unsigned shift, std::uint64_t start, std::uint64_t size) {
  return {slots.as<Slot>() + (start >> shift), slots.as<Slot>() + ((start + size - 1) >> shift) + 1};
}

/// Adds an access to a local cell of the group's epoch. Returns whether they conflict.
bool join_epoch(std::uint64_t& cell, std::uint64_t stamp, std::uint64_t marks, bool has_warp_epochs) {
  cell |= marks;
  if (has_warp_epochs && !differ_in(kWarpShift, cell & kManyItems, stamp & kManyItems)) {
    if (differ_in(kEpochShift, cell, stamp)) cell = stamp | (cell & kPastBits) | marks;
    if (differ_in(kItemShift, cell, stamp)) cell |= kManyLanes;
    return (cell & (kManyLanes | kWriteKind)) == (kManyLanes | kWriteKind);
  }
  if (!differ_in(kItemShift, cell, stamp)) return false;
  cell |= kManyItems;
  return (cell & kPastBits) == kPastBits;
}

bool touch_local_cells(Group& group, const LaneAccess& access) {
  const GroupState& state = group.state();
  const KernelLayout& layout = group.launch().layout;
  const std::uint64_t marks = marks_of(access.kind, layout.sites[access.site].traits, Space::Local);
  const std::uint64_t epoch = state.stamps[static_cast<std::size_t>(Domain::Local)];
  const std::uint64_t start = access.bytes.object->host.arena_offset() + access.bytes.offset;
  bool conflict = false;
  for_each_lane(access.mask, [&](std::uint32_t lane) {
    const std::uint32_t item = access.item + lane;
    const std::uint64_t stamp =
        stamp_of(item < kFirstCopyItem ? std::max(epoch, state.warp_stamps[item / kWarpSize]) : epoch, item);
    for (std::uint64_t& cell : cells_in(state.local_cells, layout.races.local.granule_shift,
                                        start + lane * access.stride, access.bytes.size)) {
      if (cell < epoch) cell = stamp;
      conflict |= join_epoch(cell, stamp, marks, layout.races.has_warp_epochs);
    }
  });
  return conflict;
}

/// `visit(offset, size, check)` passes the slots of those bytes of the object to `check`.
template <class Visit>
Suspicion touch_slots(Group& group, const LaneAccess& access, const Visit& visit) {
  const Object& object = *access.bytes.object;
  const RaceTraits& traits = group.launch().layout.sites[access.site].traits;
  SlotAccess one{traits.kind_for(access.kind), traits, domain_of(object),
                 group.launch().is_strict,     {},     group.index()};
  HappensBefore& order = group.races->order(one.domain);
  Suspicion worst;
  for_each_lane(access.mask, [&](std::uint32_t lane) {
    const std::uint64_t offset = access.bytes.offset + lane * access.stride;
    one.address = object.address + offset;
    one.item = access.item + lane;
    visit(offset, access.bytes.size, [&](std::span<Slot> slots) {
      const Suspicion found = group.races->slot_checker.touch(slots, one, order);
      worst.raise(found.doubt, found.partner);
    });
  });
  return worst;
}

Suspicion touch_buffer_slots(Group& group, RaceShadow& shadow, const LaneAccess& access) {
  std::unique_lock<SpinLock> lock;
  return touch_slots(group, access, [&](std::uint64_t at, std::uint64_t size, const auto& check) {
    for (const std::uint64_t end = at + size; at < end;) {
      const std::uint64_t chunk = at >> shadow.chunk_shift;
      if (lock.mutex() != &shadow.locks[chunk]) {
        lock = {};
        shadow.claim(chunk, kNoOwner);
        lock = std::unique_lock(shadow.locks[chunk]);
      }
      const std::uint64_t until = std::min(end, (chunk + 1) << shadow.chunk_shift);
      check(slots_in(shadow.slots, shadow.granule_shift, at, until - at));
      at = until;
    }
  });
}

LaneAccess access_at(const GroupState& state, std::uint32_t item, std::uint32_t site, const Bytespan& bytes,
                     std::uint64_t stride, std::uint32_t mask) {
  return {item, site, state.group->launch().layout.sites[site].access, bytes, stride, mask};
}

}  // namespace

void RacePrefilter::begin(std::span<const UsedBuffer> buffers, const KernelLayout& layout,
                          std::uint64_t groups, Plan plan) {
  layout_ = &layout;
  plan_ = std::move(plan);
  suspicions_ = std::make_unique<Suspicions>(layout.sites.size());
  is_local_unclear_ = needs_one_thread_ = has_tally_failed_ = false;
  tallied_ = 0;
  const auto group_bits = static_cast<unsigned>(std::bit_width(groups));
  phases_.reset();
  if (plan_.groups_at_once > 1 && !layout.races.barriers_before_polls.empty())
    phases_.emplace(plan_.groups_at_once);
  groups_ = groups;
  group_shift_ = std::clamp(kLaunchBits - group_bits, kEpochShift + 1,
                            kEpochShift + (phases_ ? kEpochBitsInPhase : kEpochBits));
  if (end_stamp_ >> kLaunchBits != 0) {
    end_stamp_ = 0;
    shadows_.clear();
  }
  begin_stamps();

  ordered_domains_ = (plan_.local_watch == Watch::Slots ? kFenceLocal : 0) |
                     (layout.uses_heap || phases_ ? kFenceGlobal : 0);
  if (plan_.expects_slots && layout.wild_usage.written) order_buffers();
  std::vector<UsedBuffer> by_size(buffers.begin(), buffers.end());
  std::ranges::sort(by_size, std::greater(), [](const UsedBuffer& used) { return used.first->data.size(); });
  in_use_ = 0;
  watched_.clear();
  for (const auto& [buffer, usage] : by_size) {
    watch(*buffer, usage);
    if (usage.written && buffer->object.shadow->watch == Watch::Slots) order_buffers();
  }
}

void RacePrefilter::order_buffers() {
  ordered_domains_ |= kFenceGlobal | (has_images(*layout_) ? kFenceImage : 0);
}

void RacePrefilter::watch(Buffer& buffer, const Usage& usage) {
  watched_.insert(&buffer);
  buffer.object.shadow = nullptr;
  buffer.own_shadow = nullptr;
  if (!usage.written) return;
  if (shadows_.size() == in_use_) shadows_.emplace_back();
  const Watch watch = plan_.watch_of(buffer);
  shadows_[in_use_].begin(buffer, usage, watch, launch_stamp_);
  ++in_use_;
  // A read that is refused leaves no mark for the write that repeats it.
  if (watch == Watch::Tally && usage.read && buffer.object.readable < buffer.object.size) fail_tally();
}

void RacePrefilter::begin_stamps() {
  launch_stamp_ = ((end_stamp_ >> group_shift_) + 1) << group_shift_;
  end_stamp_ = launch_stamp_ + ((groups_ + 1) << group_shift_);
}

void RacePrefilter::enter(Group& group) const {
  GroupState& state = group.state();
  state.launch_stamp = launch_stamp_;
  state.owner = group.races->owner();
  const std::uint64_t stamp = launch_stamp_ + ((group.index() + 1) << group_shift_) + (1 << kEpochShift);
  state.stamps[static_cast<std::size_t>(Domain::Global)] =
      state.stamps[static_cast<std::size_t>(Domain::Image)] = stamp;
}

bool RacePrefilter::begin_phase() {
  auto with_cells = shadows_ | std::views::take(in_use_) | std::views::filter(&RaceShadow::has_cells);
  if (end_stamp_ >> (kLaunchBits + 1) != 0 ||
      std::ranges::any_of(with_cells, &RaceShadow::owned_and_foreign_cells_conflict))
    return false;
  begin_stamps();
  for (RaceShadow& shadow : with_cells) shadow.begin_phase(launch_stamp_);
  return true;
}

void RacePrefilter::pass_barrier(Group& group, std::uint32_t site) {
  if (!phases_) return;
  GridPhases::Member& member = group.races->phase;
  phases_->pass_barrier(
      member, group.races->order(Domain::Global),
      layout_->races.barriers_before_polls.contains(layout_->sites[site].where),
      [&] { return begin_phase(); }, [&] { enter(group); });
  group.state().owner = member.is_held ? kNoOwner : group.races->owner();
}

bool RacePrefilter::admit(Group& group, RaceShadow& shadow) {
  if (!group.races->phase.is_held || !shadow.has_cells()) return true;
  if (phases_ && phases_->let_go(group.races->phase)) {
    group.state().owner = group.races->owner();
    return true;
  }
  shadow.needs_closer_watch = true;
  group.launch().suspect_race();
  return false;
}

bool RacePrefilter::claim(Group& group, RaceShadow& shadow, std::uint64_t first, std::uint64_t last) {
  const std::uint64_t owner = admit(group, shadow) ? group.races->owner() : kNoOwner;
  bool owns_all = true;
  for (std::uint64_t chunk = first; chunk <= last; ++chunk) owns_all &= shadow.claim(chunk, owner);
  return owns_all;
}

void RacePrefilter::watch_new_block(Buffer& block) const {
  if (!layout_->wild_usage.may_race()) return;
  block.own_shadow = std::make_shared<RaceShadow>();
  block.own_shadow->begin_new(block, layout_->wild_usage, launch_stamp_);
}

void RacePrefilter::end() {
  for (RaceShadow& shadow : shadows_ | std::views::take(in_use_)) {
    shadow.slots = {};
    tallied_ -= shadow.count_marks();
    if (!shadow.owned_and_foreign_cells_conflict()) continue;
    (can_watch_closer(shadow) ? shadow.needs_closer_watch : needs_one_thread_) = true;
  }
  if (tallied_ != 0) fail_tally();
}

void RacePrefilter::undo() {
  for (RaceShadow& shadow : shadows_ | std::views::take(in_use_)) shadow.undo();
}

void RacePrefilter::keep() {
  for (RaceShadow& shadow : shadows_ | std::views::take(in_use_)) shadow.keep();
}

void RacePrefilter::end_rewinding() {
  for (RaceShadow& shadow : shadows_ | std::views::take(in_use_)) shadow.end_rewinding();
}

void RacePrefilter::trim(const DeviceMemory& memory) {
  constexpr std::uint64_t kAlwaysKept = 64 << 20;
  constexpr std::uint64_t kMostForAByte = 2 * sizeof(std::uint64_t);
  if (shadows_.empty() || shadows_.front().capacity() <= kAlwaysKept) return;
  // Looking at every buffer takes time, and only releases can change the answer.
  if ((memory.released_bytes() - released_at_trim_) * kMostForAByte <= kAlwaysKept) return;
  released_at_trim_ = memory.released_bytes();
  const auto needs_it = [&](const Buffer* buffer) {
    return buffer->data.size() * kMostForAByte >= shadows_.front().capacity();
  };
  if (std::ranges::none_of(memory.live_buffers(), needs_it)) {
    shadows_.clear();
    in_use_ = 0;
  }
}

std::vector<const RaceShadow*> RacePrefilter::unclear_buffers() const {
  std::vector<const RaceShadow*> unclear;
  for (const RaceShadow& shadow : shadows_ | std::views::take(in_use_)) {
    if (shadow.needs_closer_watch) unclear.push_back(&shadow);
  }
  return unclear;
}

RacePrefilter::Step RacePrefilter::step(std::uint64_t cell, const Mark& mark) const {
  if (cell < launch_stamp_) return {mark.stamp | mark.kinds};
  const std::uint64_t all = (cell | mark.kinds) & kKindBits;
  const auto race_if = [](bool conflict) { return conflict ? Doubt::Race : Doubt::None; };
  if (differ_in(group_shift_, cell, mark.stamp) || (cell & kManyItems) == kSeveralGroups) {
    return {cell >> group_shift_ << group_shift_ | kSeveralGroups | all,
            race_if((all & kPastBits) == kPastBits)};
  }
  const std::uint64_t afresh = mark.stamp | (all & kPastBits) | mark.kinds;
  if (differ_in(kEpochShift, cell, mark.stamp))
    return {afresh, race_if((cell & mark.forbidden & kPastBits) != 0)};
  if ((cell & mark.forbidden) != 0) return {afresh, Doubt::Race};
  if (!differ_in(kItemShift, cell, mark.stamp)) return {mark.stamp | all};
  const bool conflict = (all & kWriteKind) == kWriteKind;
  if (conflict && (cell & kWriteKind) == kReadKind &&
      differ_in(kStepShift, cell & kStepBits, mark.stamp & kStepBits) && mark.reads_end_at_barriers)
    return {afresh, Doubt::Idiom};
  return {mark.stamp | kManyItems | all, race_if(conflict)};
}

Suspicion RacePrefilter::touch_cells(Group& group, RaceShadow& shadow, const LaneAccess& access) const {
  const GroupState& state = group.state();
  const Object& object = *access.bytes.object;
  const RaceTraits& traits = layout_->sites[access.site].traits;
  const std::uint64_t epoch = state.stamps[static_cast<std::size_t>(domain_of(object))];
  // Every write sets the atomic kind's bit.
  Mark mark{.kinds = marks_of(access.kind, traits, Space::Global),
            .forbidden = (traits.is_cached ? kAtomicKind << kPastShift : 0) |
                         (object.is_image && reads(access.kind) ? kAtomicKind : 0),
            .reads_end_at_barriers = !shadow.usage.late_read};
  const unsigned shift = shadow.granule_shift;
  Suspicion worst;
  for_each_lane(access.mask, [&](std::uint32_t lane) {
    mark.stamp = stamp_of(epoch, access.item + lane);
    const std::uint64_t offset = access.bytes.offset + lane * access.stride;
    for (std::uint64_t granule = offset >> shift; granule << shift < offset + access.bytes.size; ++granule) {
      std::uint64_t old = 0;
      Step next{};
      if (shadow.claim(granule << shift >> shadow.chunk_shift, state.owner)) {
        old = shadow.cells()[granule];
        next = step(old, mark);
        shadow.cells()[granule] = next.cell;
      } else {
        const std::atomic_ref cell(shadow.foreign_cell(granule));
        for (old = cell.load(std::memory_order_relaxed), next = step(old, mark);
             next.cell != old && !cell.compare_exchange_weak(old, next.cell, std::memory_order_relaxed);)
          next = step(old, mark);
      }
      if (next.doubt == Doubt::None) continue;
      const std::uint64_t partner = ((old - launch_stamp_) >> group_shift_) - 1;
      worst.raise(next.doubt,
                  (old & kManyItems) == kSeveralGroups && partner == group.index() ? UINT64_MAX : partner);
    }
  });
  return worst;
}

bool RacePrefilter::can_watch_closer(const RaceShadow& shadow) const {
  return shadow.watch != Watch::Slots &&
         (layout_->races.synchronises || shadow.granule_shift != shadow.usage.finest_shift);
}

void RacePrefilter::suspect(const Group& group, std::uint32_t site, const Suspicion& suspicion) {
  if (suspicion.doubt == Doubt::None) return;
  if (suspicions_->note({site, group.index(), suspicion})) group.launch().has_news = true;
  if (plan_.stops_at_once) {
    group.launch().suspect_race();
  } else if (plan_.is_parallel && suspicion.partner != group.index()) {
    needs_one_thread_ = true;
    group.launch().suspect_race();
  }
}

void RacePrefilter::touch(Group& group, const LaneAccess& access) {
  const auto& [object, offset, size] = access.bytes;
  if (size == 0) return;  // It may have any offset.
  const bool is_ignored = layout_->sites[access.site].traits.is_ignored;
  RaceShadow* shadow = object->shadow;
  if (shadow == nullptr) {
    if (object->space == Space::Local && !is_ignored && touch_local_cells(group, access))
      note_local_conflict(group, access);
    return;
  }
  if (is_ignored || !shadow->usage.may_race() || !admit(group, *shadow)) {
    for_each_lane(access.mask, [&](std::uint32_t lane) {
      const std::uint64_t start = offset + lane * access.stride;
      claim(group, *shadow, start >> shadow->chunk_shift, (start + size - 1) >> shadow->chunk_shift);
    });
    return;
  }
  const Suspicion found = shadow->watch == Watch::Slots ? touch_buffer_slots(group, *shadow, access)
                                                        : touch_cells(group, *shadow, access);
  if (found.doubt == Doubt::Race && can_watch_closer(*shadow)) {
    shadow->needs_closer_watch = true;
    group.launch().suspect_race();
  } else {
    suspect(group, access.site, found);
  }
}

void RacePrefilter::note_local_conflict(Group& group, const LaneAccess& access) {
  if (access.bytes.object == group.launch().reserved_shared) return;
  const Usage& local = layout_->races.local;
  if (plan_.local_watch == Watch::Slots) {
    const std::uint64_t start = access.bytes.object->host.arena_offset();
    suspect(group, access.site,
            touch_slots(group, access, [&](std::uint64_t at, std::uint64_t size, const auto& check) {
              check(slots_in(group.races->local_slots, local.finest_shift, start + at, size));
            }));
  } else if (layout_->races.synchronises || local.granule_shift != local.finest_shift) {
    is_local_unclear_ = true;
    group.launch().suspect_race();
  } else {
    suspect(group, access.site, {Doubt::Race, group.index()});
  }
}

void RacePrefilter::forget_local_accesses(Group& group, std::uint32_t item, const Bytespan& bytes) const {
  const Usage& local = layout_->races.local;
  const std::uint64_t start = bytes.object->host.arena_offset() + bytes.offset;
  if (plan_.local_watch == Watch::Slots) {
    SlotChecker::forget(slots_in(group.races->local_slots, local.finest_shift, start, bytes.size), item);
    return;
  }
  for (std::uint64_t& cell : cells_in(group.state().local_cells, local.granule_shift, start, bytes.size)) {
    if ((cell & (kManyItems | kManyLanes)) == stamp_of(0, item)) cell = 0;
  }
}

void calls::prefilter_access(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                             std::uint64_t offset, std::uint64_t size, std::uint64_t stride,
                             std::uint32_t mask) {
  state->group->launch().prefilter->touch(
      *state->group, access_at(*state, item, site, {object, offset, size}, stride, mask));
}

void calls::local_conflict(GroupState* state, std::uint32_t item, std::uint32_t site, const Object* object,
                           std::uint64_t offset, std::uint64_t size, std::uint64_t stride,
                           std::uint32_t mask) {
  const Bytespan bytes{object, offset - object->host.arena_offset(), size};
  state->group->launch().prefilter->note_local_conflict(*state->group,
                                                        access_at(*state, item, site, bytes, stride, mask));
}

std::uint32_t calls::claim_chunks(GroupState* state, const Object* object, std::uint64_t first,
                                  std::uint64_t last) noexcept {
  Group& group = *state->group;
  return static_cast<std::uint32_t>(group.launch().prefilter->claim(group, *object->shadow, first, last));
}

void calls::save_chunks(GroupState* /*state*/, const Object* object, std::uint64_t offset,
                        std::uint64_t size) noexcept {
  for (const std::uint64_t byte : {offset, offset + size - 1})
    object->shadow->claim(byte >> kLargeChunkShift, kNoOwner);
}

void calls::tally_again(GroupState* state) noexcept {
  const LaunchState& launch = state->group->launch();
  launch.prefilter->fail_tally();
  launch.suspect_race();
}

void calls::rewind_bytes(GroupState* state, const Object* object, std::uint64_t offset, std::uint64_t size) {
  if (state->group->launch().rewinds && object->shadow != nullptr && size != 0)
    object->shadow->rewind(offset, size);
}

}  // namespace kernscope::core::emulator
