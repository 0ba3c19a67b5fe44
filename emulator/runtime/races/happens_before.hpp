#pragma once

// Says whether one access happens before another. It does if one work-item made both, if a barrier that both
// took part in lies between them, or if the first was released and the second's work-item has acquired that.
//
// Each work-item has a time, which moves on when it synchronises. Barriers of a group or a warp are plain
// numbers: all that those work-items did before that time precedes what they do now. Barriers of some lanes
// or some warps are small tables of such numbers. Releases travel in vector clocks, whose keys stand for a
// work-item, a warp or a group.
//
// For example, a group passes a barrier at time 3. Then its work-item 0 fences at time 4, and sets a flag.
// The flag's chain now holds {group: 3, item 0: 4}, and whoever acquires there joins that to their own clock.
//
// A read needs less, since nothing can go stale. It needs no acquire, and it is over once its group has
// passed a barrier. A store to a flag passes that on to whoever polls it, and CUB compacts in place with no
// more than this.
//
// Each group has its own state, and only the chains of device scope are shared, so groups run in parallel.

#include <array>
#include <cstdint>
#include <map>
#include <vector>

#include "emulator/abi/warp_ops.hpp"
#include "emulator/runtime/races/release_chains.hpp"

namespace kernscope::core::emulator {

/// Accesses at one time by `items` neighbours in a warp.
struct Event {
  std::uint64_t group = 0;
  std::uint32_t time = 0;
  std::uint32_t item = 0;
  std::uint32_t items = 1;
};

/// In place of an item: the group as a whole. Its own events are its asynchronous copies.
inline constexpr std::uint32_t kWholeGroup = 0x3fff;

enum class Ordered : std::uint8_t {
  No,
  Weakly,  ///< It would be, if each atomic read on the way had been an acquire.
  Yes,
};

struct AtomicOperation {
  DeviceAddress address{};
  bool is_local = false;
  bool reads = false;
  bool writes = false;
  bool polls = false;
  bool may_be_reset = false;
  Order order = Order::Relaxed;
  Extent extent = Extent::Device;
};

/// What precedes each work-item of one group, in one Domain.
class HappensBefore {
 public:
  struct Setup {
    Domain domain;
    std::uint32_t group_size;
    Extent narrowest_scope;
    Extent narrowest;  ///< Atomics on local memory reach no further than the group, whatever their scope.
    /// By the letter, a fence releases only through its own work-item's atomics.
    bool is_strict;
    bool follows_reads;  ///< Whether `is_over` can hold.
  };

  /// By lane of a warp, or by warp of a CUDA block.
  using Times = std::array<std::uint32_t, kWarpSize>;

  HappensBefore(const Setup& setup, ReleaseChains& chains);
  void start(std::uint64_t group);

  [[nodiscard]] std::uint32_t now(std::uint32_t item) const {
    if (item >= setup_.group_size) return barrier_time_;
    return std::max({barrier_time_, warp_times_[item / kWarpSize], times_[item]});
  }
  /// Whether the event precedes what `item` does now.
  [[nodiscard]] Ordered order_of(const Event& event, std::uint32_t item) {
    if (event.group != group_) return order_by_clocks(event, item);
    if (event.time < barrier_time_ || event.item == kWholeGroup) return Ordered::Yes;
    return follows_in_group(event, item) ? Ordered::Yes : order_by_clocks(event, item);
  }
  /// The same for all atomic writes so far at an address.
  [[nodiscard]] Ordered order_of_atomics(DeviceAddress address, std::uint32_t item);

  /// Whether polls have told `item` that the event, a read, is over.
  [[nodiscard]] bool is_over(const Event& read, std::uint32_t item) const;

  /// What the whole group knows to precede it.
  [[nodiscard]] const VectorClock& known() const { return group_view_.known; }
  /// Makes the clock cover all that the group did before its last barrier.
  void add_barrier_to(VectorClock& clock) const;

  void barrier(Extent extent);
  void sync_warp(std::uint32_t warp, std::uint32_t lanes);
  /// A vote or a shuffle. It leaves the lanes' own accesses unordered, but shares what they have waited for.
  void exchange(std::uint32_t warp, std::uint32_t lanes);
  /// What the warps that arrive at a channel have done precedes what those that then depart from it do.
  void arrive(std::uint32_t channel, std::uint32_t warp);
  /// `warps` has a bit for each.
  void depart(std::uint32_t channel, std::uint32_t warps);
  void fence(std::uint32_t item, Order order, Extent extent);
  /// The caller holds the address's stripe, unless the launch has one thread.
  void atomic(std::uint32_t item, const AtomicOperation& atomic);
  /// Returns the time of an Event of the whole group, which precedes all that the group does from now on.
  std::uint32_t end_copy();

 private:
  template <class T>
  using ByExtent = std::array<T, 3>;  ///< From SubGroup to Device.

  /// What a release fence covers. Most are never released on their own, so their times join a clock later.
  struct Fence {
    std::uint32_t time = 0;
    std::uint32_t warp_time = 0;
    std::uint32_t barrier_time = 0;
    Knowledge knowledge;
  };

  /// What a work-item has heard, or a whole warp or group. A work-item has the sum of its three.
  struct View {
    VectorClock known;
    ByExtent<VectorClock> seen;  ///< By relaxed reads. An acquire fence of that extent makes it known.
    ByExtent<Fence> fenced;      ///< The latest release fence of at least that extent.
    VectorClock reads_over;

    void join(const View& other);
    void read(const Chain& chain, const AtomicOperation& atomic, std::size_t level);
  };

  struct Channel {
    Times times{};
    View view;
  };

  /// What a warp was last found to know of another.
  struct Limit {
    std::uint64_t key = 0;
    std::uint32_t asker = 0;
    std::uint32_t time = 0;
  };

  [[nodiscard]] bool follows_in_group(const Event& event, std::uint32_t item) const {
    const std::uint32_t warp = event.item / kWarpSize;
    if (item / kWarpSize != warp)
      return std::max(warp, item / kWarpSize) < warps_heard_.size() &&
             event.time < warps_heard_[item / kWarpSize][warp];
    if (event.items == 1 && event.item == item) return true;
    return item < setup_.group_size && (event.time < warp_times_[item / kWarpSize] || has_heard(event, item));
  }
  [[nodiscard]] bool has_heard(const Event& event, std::uint32_t item) const;
  Ordered order_by_clocks(const Event& event, std::uint32_t item);
  template <class Visit>
  void for_each_view(std::uint32_t item, const Visit& visit) const;
  template <class Covers>
  Ordered order_where(std::uint32_t item, const Covers& covers) const;

  [[nodiscard]] std::uint32_t lanes_of(std::uint32_t warp) const;
  View& view_of(std::uint32_t item);
  View& warp_view(std::uint32_t warp);
  void forget_lanes(std::uint32_t warp);
  /// All that these lanes have heard and fenced by themselves.
  [[nodiscard]] View pooled(std::uint32_t warp, std::uint32_t lanes) const;
  [[nodiscard]] Knowledge fenced_by(std::uint32_t warp, std::uint32_t lanes, std::size_t level) const;
  Fence snapshot(std::uint32_t item);
  void cover(VectorClock& clock, const Fence& fence, std::uint32_t item) const;
  Chains& chains_of(Extent extent, std::uint32_t item, DeviceAddress address);
  void release(Chain& chain, const AtomicOperation& atomic, const Knowledge& released);
  /// `own` is empty unless the atomic itself releases.
  [[nodiscard]] Knowledge released_by(std::uint32_t item, const Fence& own, std::size_t level) const;
  [[nodiscard]] VectorClock reads_over_beyond(const Knowledge& released, std::uint32_t item) const;

  Setup setup_;
  ReleaseChains& device_chains_;
  std::uint64_t group_ = 0;

  std::uint32_t latest_ = 0;  ///< No time in the group is later.
  std::uint32_t barrier_time_ = 0;
  std::uint32_t copies_ = 0;
  std::vector<std::uint32_t> warp_times_;
  std::vector<std::uint32_t> times_;
  /// For each item, the times before which its warp's lanes precede it. Empty until part of a warp meets.
  std::vector<Times> heard_;
  std::vector<Times> warps_heard_;  ///< The same for each warp, once some warps meet.

  bool has_views_ = false;  ///< Whether any is not empty.
  View group_view_;
  std::vector<View> warp_views_;
  std::vector<View> item_views_;
  std::vector<std::uint32_t> lanes_with_views_;  ///< By warp.
  std::map<std::uint32_t, Channel> channels_;
  std::map<std::uint32_t, Chains> own_chains_;  ///< By warp, and for kWholeGroup.
  std::array<Limit, 64> limits_{};
};

}  // namespace kernscope::core::emulator
