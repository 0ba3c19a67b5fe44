#include "emulator/runtime/races/happens_before.hpp"

#include <algorithm>
#include <utility>

namespace kernscope::core::emulator {

namespace {

void raise_to(std::vector<std::uint64_t>& times, const std::vector<std::uint64_t>& others) {
  std::ranges::transform(times, others, times.begin(),
                         [](std::uint64_t a, std::uint64_t b) { return std::max(a, b); });
}

}  // namespace

std::uint64_t HappensBefore::known_length(const Knowledge& knowledge, std::uint64_t chain) {
  if (!knowledge) return 0;
  const auto entry = std::ranges::lower_bound(*knowledge, std::pair(chain, std::uint64_t{0}));
  return entry != knowledge->end() && entry->first == chain ? entry->second : 0;
}

HappensBefore::Knowledge HappensBefore::merged(const Knowledge& a, const Knowledge& b) {
  if (!a || !b || a == b) return a ? a : b;
  std::vector<std::pair<std::uint64_t, std::uint64_t>> both;
  both.reserve(std::max(a->size(), b->size()) + 1);
  for (auto left = a->begin(), right = b->begin(); left != a->end() || right != b->end();) {
    const auto next = right == b->end() || (left != a->end() && *left < *right) ? *left++ : *right++;
    // Of two entries for one chain, the longer comes second.
    if (!both.empty() && both.back().first == next.first) both.pop_back();
    both.push_back(next);
  }
  if (both == *a) return a;
  return both == *b ? b : std::make_shared<decltype(both)>(std::move(both));
}

HappensBefore::LiveGroup& HappensBefore::live(std::uint64_t group) {
  if (last_used_.second == nullptr || last_used_.first != group) last_used_ = {group, &live_[group]};
  return *last_used_.second;
}

HappensBefore::Item& HappensBefore::item_of(const Event& event) {
  std::vector<Item>& items = live(event.group).items;
  items.resize(group_size_);
  return items[event.item];
}

void HappensBefore::end_group(std::uint64_t group) {
  live_.erase(group);
  last_used_ = {};
}

bool HappensBefore::covers(const Release& release, const Event& event) {
  const Snapshot& snapshot = *release.snapshot;
  // The releasing atomic itself counts, so that whoever acquires may reset the location with a plain store.
  if (event.time < snapshot.barrier_time || event.time == release.atomic.time) return true;
  if (event.item == kCopyItem) return event.time < snapshot.time;
  if (snapshot.item_times && event.time < (*snapshot.item_times)[event.item]) return true;
  return event.item == snapshot.item && event.time < snapshot.time;
}

bool HappensBefore::precedes(const Event& earlier, const Event& later) {
  const LiveGroup& group = live(later.group);
  if (earlier.group == later.group &&
      (earlier.item == later.item || earlier.item == kCopyItem || earlier.time < group.barrier_time))
    return true;
  if (earlier.group == later.group && later.item < group.items.size()) {
    const ItemTimes& heard = group.items[later.item].heard;
    if (heard && earlier.time < (*heard)[earlier.item]) return true;
  }
  const Knowledge nothing;
  const Knowledge& own = later.item < group.items.size() ? group.items[later.item].known : nothing;
  const auto theirs = own || group.known ? releases_.find(earlier.group) : releases_.end();
  if (theirs == releases_.end()) return false;
  const auto first = std::ranges::lower_bound(theirs->second, earlier.time, {},
                                              [](const Release& release) { return release.atomic.time; });
  return std::any_of(first, theirs->second.end(), [&](const Release& release) {
    return covers(release, earlier) && release.position < std::max(known_length(own, release.chain),
                                                                   known_length(group.known, release.chain));
  });
}

HappensBefore::SnapshotPointer HappensBefore::snapshot(const Event& event) {
  const LiveGroup& group = live(event.group);
  return std::make_shared<Snapshot>(Snapshot{event.item, event.time, group.barrier_time, item_of(event).heard,
                                             merged(item_of(event).known, group.known)});
}

HappensBefore::SnapshotPointer HappensBefore::gathered(std::span<const SnapshotPointer> snapshots) const {
  const auto times = std::make_shared<std::vector<std::uint64_t>>(group_size_);
  Snapshot all{.item = kCopyItem, .item_times = times};
  const Snapshot* previous = nullptr;
  for (const SnapshotPointer& own : snapshots) {
    if (!own || own.get() == previous) continue;
    if (own->item_times && (previous == nullptr || own->item_times != previous->item_times))
      raise_to(*times, *own->item_times);
    if (own->item != kCopyItem) (*times)[own->item] = std::max((*times)[own->item], own->time);
    all = {kCopyItem, std::max(all.time, own->time), std::max(all.barrier_time, own->barrier_time), times,
           merged(all.knowledge, own->knowledge)};
    previous = own.get();
  }
  return std::make_shared<Snapshot>(std::move(all));
}

void HappensBefore::gather_fences(LiveGroup& group) const {
  const auto is_new = [&](const Item& item) {
    return item.fenced_for_device && item.fenced_for_device->time > group.barrier_time;
  };
  if (std::ranges::none_of(group.items, is_new)) return;
  std::vector<SnapshotPointer> all{group.fenced};
  for (const Item& item : group.items) all.push_back(item.fenced_for_device);
  group.fenced = gathered(all);
}

void HappensBefore::arrive(std::uint64_t group, std::uint64_t time, std::uint32_t channel,
                           std::span<const std::uint32_t> items) {
  Channel& op = live(group).channels[channel];
  op.times.resize(group_size_);
  ItemTimes previous;
  for (const std::uint32_t index : items) {
    const Item& item = item_of({group, time, index});
    if (item.heard && item.heard != std::exchange(previous, item.heard)) raise_to(op.times, *item.heard);
    op.times[index] = time;
    op.known = merged(op.known, item.known);
    if (item.fenced_for_group) op.fenced_for_group.push_back(item.fenced_for_group);
    if (item.fenced_for_device) op.fenced_for_device.push_back(item.fenced_for_device);
  }
}

// Those that depart have arrived, so the warp collective has all that they knew.
void HappensBefore::depart(std::uint64_t group, std::uint32_t channel, std::span<const std::uint32_t> items) {
  Channel op = std::exchange(live(group).channels[channel], {});
  const auto heard = std::make_shared<std::vector<std::uint64_t>>(std::move(op.times));
  const SnapshotPointer for_group = op.fenced_for_group.empty() ? nullptr : gathered(op.fenced_for_group);
  const SnapshotPointer for_device = op.fenced_for_device.empty() ? nullptr : gathered(op.fenced_for_device);
  for (const std::uint32_t index : items) {
    Item& item = item_of({group, 0, index});
    item.heard = heard;
    item.known = op.known;
    item.fenced_for_group = for_group;
    item.fenced_for_device = for_device;
  }
}

void HappensBefore::barrier(std::uint64_t group_index, std::uint64_t time, Scope scope) {
  LiveGroup& group = live(group_index);
  gather_fences(group);
  for (Item& item : group.items) {
    group.known = merged(group.known, item.known);
    if (reaches_device(scope)) group.known = merged(group.known, item.seen_in_device);
    item.known = nullptr;
    item.heard = nullptr;
  }
  group.barrier_time = time;
  if (reaches_device(scope))
    group.fenced = std::make_shared<Snapshot>(Snapshot{kCopyItem, time, time, nullptr, group.known});
}

void HappensBefore::fence(const Event& event, Order order, Scope scope) {
  if (scope == Scope::WorkItem) return;
  Item& item = item_of(event);
  if (acquires(order)) item.known = merged(item.known, item.seen_in_group);
  if (acquires(order) && reaches_device(scope)) item.known = merged(item.known, item.seen_in_device);
  if (releases(order)) item.fenced_for_group = snapshot(event);
  if (releases(order) && reaches_device(scope)) item.fenced_for_device = item.fenced_for_group;
}

void HappensBefore::atomic_read(const Event& event, const AtomicOperation& atomic) {
  if (atomic.scope == Scope::WorkItem) return;
  const auto observe = [&](const Chains& chains, Knowledge Item::* seen) {
    const auto chain = chains.find(atomic.address);
    if (chain == chains.end()) return;
    Item& item = item_of(event);
    Knowledge& into = acquires(atomic.order) ? item.known : item.*seen;
    into = merged(into, chain->second.knowledge);
  };
  observe(live(event.group).chains, &Item::seen_in_group);
  if (!atomic.is_local && reaches_device(atomic.scope)) observe(device_chains_, &Item::seen_in_device);
}

void HappensBefore::release(Chains& chains, DeviceAddress address, const Event& event,
                            const SnapshotPointer& snapshot) {
  if (!snapshot) return;
  Chain& chain = chains[address];
  if (chain.id == 0) chain.id = ++last_chain_;
  releases_[event.group].push_back({event, chain.id, chain.length++, snapshot});
  const Knowledge itself = std::make_shared<Knowledge::element_type>(1, std::pair(chain.id, chain.length));
  chain.knowledge = merged(merged(chain.knowledge, snapshot->knowledge), itself);
}

void HappensBefore::atomic_write(const Event& event, const AtomicOperation& atomic, bool is_update) {
  LiveGroup& group = live(event.group);
  const SnapshotPointer own = releases(atomic.order) ? snapshot(event) : nullptr;
  const auto write_to = [&](Chains& chains, SnapshotPointer Item::* fenced, bool in_scope) {
    SnapshotPointer released = own || group.items.empty() ? own : group.items[event.item].*fenced;
    if (!in_scope) released = nullptr;
    if (const auto old = is_update ? chains.end() : chains.find(atomic.address); old != chains.end()) {
      // A store that knows the whole chain, as an unlock does, may as well continue it.
      if (!released || known_length(released->knowledge, old->second.id) < old->second.length)
        chains.erase(old);
    }
    release(chains, atomic.address, event, released);
  };
  if (atomic.is_local || narrow_scopes_)
    write_to(group.chains, &Item::fenced_for_group, atomic.scope != Scope::WorkItem);
  if (atomic.is_local) return;
  write_to(device_chains_, &Item::fenced_for_device, reaches_device(atomic.scope));
  if (reaches_device(atomic.scope)) release(device_chains_, atomic.address, event, group.fenced);
}

}  // namespace kernscope::core::emulator
