#include "emulator/runtime/races/happens_before.hpp"

#include <algorithm>
#include <bit>
#include <mutex>
#include <utility>

#include "emulator/runtime/state/warp.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t item_key(std::uint64_t group, std::uint32_t item) { return group << 14 | item; }
constexpr std::uint64_t warp_key(std::uint64_t group, std::uint32_t warp) {
  return item_key(group, 2 * kMaxGroupSize + warp);
}
constexpr std::uint64_t barrier_key(std::uint64_t group) { return item_key(group, kWholeGroup - 1); }

constexpr std::size_t level_of(Extent extent) { return static_cast<std::size_t>(extent) - 1; }
constexpr Extent extent_at(std::size_t level) { return static_cast<Extent>(level + 1); }
constexpr std::size_t kDeviceLevel = level_of(Extent::Device);

/// The time before which all of a warp's accesses are in the clock.
std::uint32_t warp_limit(const VectorClock& clock, std::uint64_t group, std::uint32_t warp) {
  return std::max(clock.time_of(barrier_key(group)), clock.time_of(warp_key(group, warp)));
}

void raise_to(HappensBefore::Times& all, const HappensBefore::Times& its) {
  std::ranges::transform(all, its, all.begin(),
                         [](std::uint32_t a, std::uint32_t b) { return std::max(a, b); });
}

bool covers(const VectorClock& clock, const Event& event) {
  if (event.item != kWholeGroup && event.time < warp_limit(clock, event.group, event.item / kWarpSize))
    return true;
  for (std::uint32_t item = event.item; item < event.item + event.items; ++item) {
    if (event.time >= clock.time_of(item_key(event.group, item))) return false;
  }
  return true;
}

}  // namespace

void HappensBefore::View::join(const View& other) {
  known.join(other.known);
  reads_over.join(other.reads_over);
  for (std::size_t level = 0; level <= kDeviceLevel; ++level) {
    seen[level].join(other.seen[level]);
    fenced[level].knowledge.join(other.fenced[level].knowledge);
  }
}

void HappensBefore::View::read(const Chain& chain, const AtomicOperation& atomic, std::size_t level) {
  (acquires(atomic.order) ? known : seen[level]).join(chain.knowledge.known);
  seen[kDeviceLevel].join(chain.knowledge.seen);
  if (atomic.polls) reads_over.join(chain.reads_over);
}

HappensBefore::HappensBefore(const Setup& setup, ReleaseChains& chains)
    : setup_(setup),
      device_chains_(chains),
      warp_times_((setup.group_size + kWarpSize - 1) / kWarpSize),
      times_(setup.group_size),
      lanes_with_views_(warp_times_.size()) {}

void HappensBefore::start(std::uint64_t group) {
  group_ = group;
  latest_ = barrier_time_ = copies_ = 0;
  std::ranges::fill(warp_times_, 0);
  std::ranges::fill(times_, 0);
  heard_.clear();
  warps_heard_.clear();
  channels_.clear();
  own_chains_.clear();
  if (!std::exchange(has_views_, false)) return;
  for (std::uint32_t warp = 0; warp < warp_times_.size(); ++warp) forget_lanes(warp);
  warp_views_.clear();
  group_view_ = {};
  limits_ = {};
}

std::uint32_t HappensBefore::lanes_of(std::uint32_t warp) const {
  return kWholeWarp >> (kWarpSize - std::min(kWarpSize, setup_.group_size - warp * kWarpSize));
}

HappensBefore::View& HappensBefore::view_of(std::uint32_t item) {
  has_views_ = true;
  lanes_with_views_[item / kWarpSize] |= 1U << item % kWarpSize;
  // Often only the first work-item synchronises.
  if (item_views_.size() <= item) item_views_.resize(item + 1);
  return item_views_[item];
}

HappensBefore::View& HappensBefore::warp_view(std::uint32_t warp) {
  has_views_ = true;
  warp_views_.resize(warp_times_.size());
  return warp_views_[warp];
}

void HappensBefore::forget_lanes(std::uint32_t warp) {
  for_each_lane(std::exchange(lanes_with_views_[warp], 0),
                [&](std::uint32_t lane) { item_views_[warp * kWarpSize + lane] = {}; });
}

template <class Visit>
void HappensBefore::for_each_view(std::uint32_t item, const Visit& visit) const {
  if (!has_views_) return;
  visit(group_view_);
  if (item / kWarpSize < warp_views_.size()) visit(warp_views_[item / kWarpSize]);
  if (item < item_views_.size()) visit(item_views_[item]);
}

template <class Covers>
Ordered HappensBefore::order_where(std::uint32_t item, const Covers& covers) const {
  Ordered order = Ordered::No;
  for_each_view(item, [&](const View& view) {
    if (order != Ordered::Yes && covers(view.known)) order = Ordered::Yes;
    if (order == Ordered::No && std::ranges::any_of(view.seen, covers)) order = Ordered::Weakly;
  });
  return order;
}

bool HappensBefore::has_heard(const Event& event, std::uint32_t item) const {
  if (heard_.empty()) return false;
  for (std::uint32_t other = event.item; other < event.item + event.items; ++other) {
    if (other != item && event.time >= heard_[item][other % kWarpSize]) return false;
  }
  return true;
}

Ordered HappensBefore::order_by_clocks(const Event& event, std::uint32_t item) {
  if (!has_views_) return Ordered::No;
  if (event.item != kWholeGroup) {
    const std::uint32_t warp = event.item / kWarpSize;
    const std::uint32_t asker = item / kWarpSize;
    const std::uint64_t key = warp_key(event.group, warp);
    Limit& limit = limits_[(event.group * 11 + warp) % limits_.size()];
    if (limit.key != key || limit.asker != asker || event.time >= limit.time) {
      limit = {key, asker, warp_limit(group_view_.known, event.group, warp)};
      if (asker < warp_views_.size())
        limit.time = std::max(limit.time, warp_limit(warp_views_[asker].known, event.group, warp));
    }
    if (event.time < limit.time) return Ordered::Yes;
  }
  return order_where(item, [&](const VectorClock& clock) { return !clock.empty() && covers(clock, event); });
}

Ordered HappensBefore::order_of_atomics(DeviceAddress address, std::uint32_t item) {
  if (!has_views_) return Ordered::No;
  const std::scoped_lock lock(device_chains_.stripe_of(address).mutex);
  // The widest chain has counted every write that a narrower one has.
  for (const Extent extent : {Extent::Device, Extent::Group}) {
    const Chains& chains = chains_of(extent, item, address);
    const auto chain = chains.find(address);
    if (chain == chains.end() || chain->second.key == 0) continue;
    return order_where(item, [&](const VectorClock& clock) {
      return clock.time_of(chain->second.key) == chain->second.writes;
    });
  }
  return Ordered::No;
}

bool HappensBefore::is_over(const Event& read, std::uint32_t item) const {
  bool is_over = false;
  for_each_view(item, [&](const View& view) {
    is_over = is_over || (!view.reads_over.empty() && covers(view.reads_over, read));
  });
  return is_over;
}

void HappensBefore::cover(VectorClock& clock, const Fence& fence, std::uint32_t item) const {
  VectorClock own;  // So that only one path through the large clock is copied.
  own.raise(barrier_key(group_), fence.barrier_time);
  if (fence.warp_time > fence.barrier_time) own.raise(warp_key(group_, item / kWarpSize), fence.warp_time);
  own.raise(item_key(group_, item), fence.time);
  clock.join(own);
}

Knowledge HappensBefore::fenced_by(std::uint32_t warp, std::uint32_t lanes, std::size_t level) const {
  const auto fence_of = [&](std::uint32_t lane) -> const Fence& {
    return item_views_[warp * kWarpSize + lane].fenced[level];
  };
  // Where all lanes have fenced, one key serves for the warp.
  std::uint32_t least = lanes == lanes_of(warp) ? UINT32_MAX : 0;
  for_each_lane(lanes, [&](std::uint32_t lane) { least = std::min(least, fence_of(lane).time); });
  Knowledge all;
  VectorClock own;
  own.raise(warp_key(group_, warp), least);
  const Knowledge* previous = nullptr;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const Fence& fence = fence_of(lane);
    const Knowledge& theirs = fence.knowledge;
    if (previous == nullptr || !theirs.known.is(previous->known) || !theirs.seen.is(previous->seen))
      all.join(theirs);
    previous = &theirs;
    cover(own, {fence.time > least ? fence.time : 0, fence.warp_time, fence.barrier_time},
          warp * kWarpSize + lane);
  });
  all.known.join(own);
  return all;
}

HappensBefore::View HappensBefore::pooled(std::uint32_t warp, std::uint32_t lanes) const {
  View all;
  lanes &= lanes_with_views_[warp];
  if (lanes == 0) return all;
  for_each_lane(lanes, [&](std::uint32_t lane) {
    const View& view = item_views_[warp * kWarpSize + lane];
    all.known.join(view.known);
    all.reads_over.join(view.reads_over);
    for (std::size_t level = 0; level <= kDeviceLevel; ++level) all.seen[level].join(view.seen[level]);
  });
  for (std::size_t level = level_of(setup_.narrowest); level <= kDeviceLevel && !setup_.is_strict; ++level)
    all.fenced[level].knowledge = fenced_by(warp, lanes, level);
  return all;
}

void HappensBefore::barrier(Extent extent) {
  for (std::uint32_t warp = 0; has_views_ && warp < warp_times_.size(); ++warp) {
    if (!warp_views_.empty()) group_view_.join(warp_views_[warp]);
    if (lanes_with_views_[warp] != 0) group_view_.join(pooled(warp, kWholeWarp));
    if (!setup_.is_strict) forget_lanes(warp);
  }
  warp_views_.clear();
  barrier_time_ = ++latest_;
  if (extent != Extent::Device) return;
  has_views_ = true;
  group_view_.known.join(std::exchange(group_view_.seen[kDeviceLevel], {}));
  VectorClock& fenced = group_view_.fenced[kDeviceLevel].knowledge.known;
  fenced.join(group_view_.known);
  fenced.raise(barrier_key(group_), barrier_time_);
}

void HappensBefore::sync_warp(std::uint32_t warp, std::uint32_t lanes) {
  const std::uint32_t time = ++latest_;
  const bool has_news = (lanes & lanes_with_views_[warp]) != 0;
  lanes &= lanes_of(warp);
  if (lanes == lanes_of(warp)) {
    warp_times_[warp] = time;
    if (has_news) warp_view(warp).join(pooled(warp, lanes));
    if (has_news && !setup_.is_strict) forget_lanes(warp);
    return;
  }
  for_each_lane(lanes, [&](std::uint32_t lane) { times_[warp * kWarpSize + lane] = time; });
  heard_.resize(setup_.group_size);
  Times all{};
  for_each_lane(lanes, [&](std::uint32_t lane) {
    // Whoever has heard of a lane's last meeting has heard all that it has.
    if (const Times& its = heard_[warp * kWarpSize + lane]; its[lane] > all[lane]) raise_to(all, its);
  });
  for_each_lane(lanes, [&](std::uint32_t lane) { all[lane] = time; });
  for_each_lane(lanes, [&](std::uint32_t lane) { heard_[warp * kWarpSize + lane] = all; });
  if (!has_news) return;
  const View news = pooled(warp, lanes);
  for_each_lane(lanes, [&](std::uint32_t lane) { view_of(warp * kWarpSize + lane).join(news); });
}

void HappensBefore::exchange(std::uint32_t warp, std::uint32_t lanes) {
  if (setup_.is_strict) return;
  // No cache lies before local memory, so there one lane's acquire serves the others.
  const auto news = setup_.domain == Domain::Local ? &View::known : &View::reads_over;
  VectorClock all;
  for_each_lane(lanes & lanes_with_views_[warp],
                [&](std::uint32_t lane) { all.join(item_views_[warp * kWarpSize + lane].*news); });
  if (!all.empty())
    for_each_lane(lanes, [&](std::uint32_t lane) { view_of(warp * kWarpSize + lane).*news = all; });
}

void HappensBefore::arrive(std::uint32_t channel, std::uint32_t warp) {
  Channel& met = channels_[channel];
  warps_heard_.resize(warp_times_.size());
  raise_to(met.times, warps_heard_[warp]);
  met.times[warp] = ++latest_;
  std::fill_n(times_.begin() + warp * kWarpSize, std::popcount(lanes_of(warp)), latest_);
  if (!warp_views_.empty()) met.view.join(warp_views_[warp]);
  if (lanes_with_views_[warp] != 0) met.view.join(pooled(warp, kWholeWarp));
}

void HappensBefore::depart(std::uint32_t channel, std::uint32_t warps) {
  for_each_lane(warps, [&](std::uint32_t warp) { arrive(channel, warp); });
  const Channel met = std::exchange(channels_[channel], {});
  ++latest_;
  for_each_lane(warps, [&](std::uint32_t warp) {
    warp_times_[warp] = latest_;
    warps_heard_[warp] = met.times;
    if (has_views_) warp_view(warp).join(met.view);
  });
}

HappensBefore::Fence HappensBefore::snapshot(std::uint32_t item) {
  times_[item] = now(item) + 1;
  latest_ = std::max(latest_, times_[item]);
  Fence fence{times_[item], warp_times_[item / kWarpSize], barrier_time_};
  for_each_view(item, [&](const View& view) { fence.knowledge.known.join(view.known); });
  for_each_view(item, [&](const View& view) {
    // What has been acquired since would only make a second large clock.
    for (const VectorClock& seen : view.seen) {
      if (!fence.knowledge.known.covers(seen)) fence.knowledge.seen.join(seen);
    }
  });
  for (std::uint32_t lane = 0; !heard_.empty() && lane < kWarpSize; ++lane) {
    if (const std::uint32_t time = heard_[item][lane]; time > std::max(fence.warp_time, fence.barrier_time))
      fence.knowledge.known.raise(item_key(group_, item - item % kWarpSize + lane), time);
  }
  for (std::uint32_t warp = 0; warp < warps_heard_.size(); ++warp) {
    if (const std::uint32_t time = warps_heard_[item / kWarpSize][warp]; time > fence.barrier_time)
      fence.knowledge.known.raise(warp_key(group_, warp), time);
  }
  return fence;
}

void HappensBefore::fence(std::uint32_t item, Order order, Extent extent) {
  View& own = view_of(item);
  for (std::size_t level = 0; acquires(order) && level <= kDeviceLevel && extent_at(level) <= extent;
       ++level) {
    for_each_view(item, [&](const View& view) { own.known.join(view.seen[level]); });
    own.seen[level] = {};
  }
  // Even a fence that releases nothing moves the time on: it orders a work-item's own use of an image.
  const Fence fence = snapshot(item);
  for (std::size_t level = level_of(setup_.narrowest);
       releases(order) && level <= kDeviceLevel && extent_at(level) <= extent; ++level)
    own.fenced[level] = fence;
}

Chains& HappensBefore::chains_of(Extent extent, std::uint32_t item, DeviceAddress address) {
  if (extent != Extent::Device) return own_chains_[extent == Extent::Group ? kWholeGroup : item / kWarpSize];
  return device_chains_.stripe_of(address).chains[static_cast<std::size_t>(setup_.domain)];
}

void HappensBefore::release(Chain& chain, const AtomicOperation& atomic, const Knowledge& released) {
  if (atomic.reads) {
    chain.knowledge.known.grow(released.known, chain.known_edition);
    chain.knowledge.seen.grow(released.seen, chain.seen_edition);
  } else {
    chain.knowledge = released;
    chain.known_edition = chain.seen_edition = 0;
  }
  if (!atomic.may_be_reset || (chain.key == 0 && chain.knowledge.empty())) return;
  if (chain.key == 0) chain.key = device_chains_.new_key();
  ++chain.writes;
  if (!chain.knowledge.empty()) chain.knowledge.known.raise(chain.key, chain.writes);
}

VectorClock HappensBefore::reads_over_beyond(const Knowledge& released, std::uint32_t item) const {
  VectorClock over;
  const auto add = [&](const VectorClock& clock) {
    if (!released.known.covers(clock) && !released.seen.covers(clock)) over.join(clock);
  };
  for_each_view(item, [&](const View& view) {
    over.join(view.reads_over);
    add(view.known);
    std::ranges::for_each(view.seen, add);
  });
  if (released.known.time_of(barrier_key(group_)) < barrier_time_) add_barrier_to(over);
  return over;
}

Knowledge HappensBefore::released_by(std::uint32_t item, const Fence& own, std::size_t level) const {
  Knowledge released;
  const auto add = [&](const Fence& fence) {
    released.join(fence.knowledge);
    cover(released.known, fence, item);
  };
  add(own);
  if (own.time == 0) for_each_view(item, [&](const View& view) { add(view.fenced[level]); });
  return released;
}

void HappensBefore::atomic(std::uint32_t item, const AtomicOperation& atomic) {
  const Fence own = atomic.writes && releases(atomic.order) ? snapshot(item) : Fence{};
  const std::size_t last = atomic.is_local ? level_of(Extent::Group) : kDeviceLevel;
  for (std::size_t level = level_of(atomic.is_local ? setup_.narrowest : setup_.narrowest_scope);
       level <= last; ++level) {
    const bool is_in_scope = extent_at(level) <= atomic.extent;
    Chains& chains = chains_of(extent_at(level), item, atomic.address);
    const Knowledge released = atomic.writes && is_in_scope ? released_by(item, own, level) : Knowledge();
    const VectorClock over = setup_.follows_reads && !atomic.reads && is_in_scope
                                 ? reads_over_beyond(released, item)
                                 : VectorClock();
    const auto found = released.empty() && over.empty() ? chains.find(atomic.address)
                                                        : chains.try_emplace(atomic.address).first;
    if (found == chains.end()) continue;
    if (!atomic.reads) found->second.reads_over = over;
    // The write comes first, so that an update knows the count with itself in it.
    if (atomic.writes) release(found->second, atomic, released);
    if (atomic.reads && is_in_scope) view_of(item).read(found->second, atomic, level);
  }
}

void HappensBefore::add_barrier_to(VectorClock& clock) const {
  clock.raise(barrier_key(group_), barrier_time_);
}

std::uint32_t HappensBefore::end_copy() {
  has_views_ = true;
  group_view_.known.raise(item_key(group_, kWholeGroup), copies_ + 1);
  return copies_++;
}

}  // namespace kernscope::core::emulator
