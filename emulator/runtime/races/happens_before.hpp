#pragma once

// Says whether one access happens before another. It does if one work-item made both, if a barrier of their
// group lies between them, or if the first was released and the second's work-item has acquired that release.
//
// The textbook tool for the last case is a vector clock with an entry for each thread, but a launch has
// millions. Here the releases at one atomic location form a chain, each with a snapshot of the accesses that
// it covers, and acquiring there learns all of the chain so far. So what a work-item knows is a length for
// each chain that it has heard of: a vector clock over locations, which stays small when all work-items share
// one lock.
//
// For example, A writes x and releases a flag, which makes the flag's chain 1 long. B acquires the flag, and
// so knows "flag: 1". When B reads x, one of the releases of A's group covers the write and lies within what
// B knows, so there is no race.

#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <unordered_map>
#include <vector>

#include "emulator/abi/address.hpp"
#include "emulator/abi/memory_order.hpp"

namespace kernscope::core::emulator {

/// Something that a work-item did. Times come from one clock, which moves on at each synchronising operation.
struct Event {
  std::uint64_t group = 0;
  std::uint64_t time = 0;
  std::uint32_t item = 0;
};

/// The item of an asynchronous copy, whose time is that of the wait for it.
inline constexpr std::uint32_t kCopyItem = 0xffff;
/// The same for a copy that belongs to one thread, which alone can wait for it.
constexpr std::uint32_t copy_by(std::uint32_t item) { return 0x8000 | item; }
constexpr bool is_copy_item(std::uint32_t item) { return item >= copy_by(0); }
constexpr std::uint32_t owner_of(std::uint32_t item) { return item == kCopyItem ? item : item & ~copy_by(0); }

/// A channel orders only some of a group. Those below this one are a block's named barriers.
inline constexpr std::uint32_t kWarpChannel = 16;

struct AtomicOperation {
  DeviceAddress address{};
  bool is_local = false;
  Order order = Order::Relaxed;
  Scope scope = Scope::Device;
};

/// Which accesses to one address space are ordered, by barriers and by release and acquire.
class HappensBefore {
 public:
  /// With `narrow_scopes`, a global location also has a chain for each group.
  HappensBefore(std::uint32_t group_size, bool narrow_scopes)
      : group_size_(group_size), narrow_scopes_(narrow_scopes) {}

  [[nodiscard]] bool precedes(const Event& earlier, const Event& later);

  void barrier(std::uint64_t group, std::uint64_t time, Scope scope);
  /// Orders part of a group: what the items that arrive at a channel have done precedes what those that then
  /// depart from it do.
  void arrive(std::uint64_t group, std::uint64_t time, std::uint32_t channel,
              std::span<const std::uint32_t> items);
  void depart(std::uint64_t group, std::uint32_t channel, std::span<const std::uint32_t> items);
  void fence(const Event& event, Order order, Scope scope);
  void atomic_read(const Event& event, const AtomicOperation& atomic);
  /// An update continues the location's chain; a store starts another.
  void atomic_write(const Event& event, const AtomicOperation& atomic, bool is_update);
  void end_group(std::uint64_t group);

 private:
  /// Pairs of chain and length, sorted by chain. Shared, and never changed; null is empty.
  using Knowledge = std::shared_ptr<const std::vector<std::pair<std::uint64_t, std::uint64_t>>>;

  /// For each item of a group, the time before which its accesses are covered. Null covers nothing.
  using ItemTimes = std::shared_ptr<const std::vector<std::uint64_t>>;

  /// The accesses that a release fence, or a releasing atomic, makes available.
  struct Snapshot {
    std::uint32_t item = 0;
    std::uint64_t time = 0;
    std::uint64_t barrier_time = 0;
    ItemTimes item_times;
    Knowledge knowledge;
  };
  using SnapshotPointer = std::shared_ptr<const Snapshot>;

  struct Release {
    Event atomic;
    std::uint64_t chain;
    std::uint64_t position;
    SnapshotPointer snapshot;
  };

  struct Chain {
    std::uint64_t id = 0;
    std::uint64_t length = 0;
    Knowledge knowledge;
  };
  using Chains = std::unordered_map<DeviceAddress, Chain>;

  struct Item {
    Knowledge known;
    ItemTimes heard;  ///< Through channels, since the last barrier.
    // What its relaxed atomics have seen, which an acquire fence of that scope would make known.
    Knowledge seen_in_group;
    Knowledge seen_in_device;
    // Its latest release fence of at least that scope.
    SnapshotPointer fenced_for_group;
    SnapshotPointer fenced_for_device;
  };

  struct Channel {
    std::vector<std::uint64_t> times;
    Knowledge known;
    std::vector<SnapshotPointer> fenced_for_group;
    std::vector<SnapshotPointer> fenced_for_device;
  };

  struct LiveGroup {
    std::uint64_t barrier_time = 0;
    Knowledge known;
    std::vector<Item> items;  ///< Empty until one synchronises.
    /// The device fences before its last barrier, which any item's atomic now releases.
    SnapshotPointer fenced;
    Chains chains;
    std::map<std::uint32_t, Channel> channels;
  };

  static Knowledge merged(const Knowledge& a, const Knowledge& b);
  static std::uint64_t known_length(const Knowledge& knowledge, std::uint64_t chain);
  static bool covers(const Release& release, const Event& event);
  LiveGroup& live(std::uint64_t group);
  Item& item_of(const Event& event);
  SnapshotPointer snapshot(const Event& event);
  /// Covers all that any of them does.
  [[nodiscard]] SnapshotPointer gathered(std::span<const SnapshotPointer> snapshots) const;
  void gather_fences(LiveGroup& group) const;
  void release(Chains& chains, DeviceAddress address, const Event& event, const SnapshotPointer& snapshot);

  std::uint32_t group_size_;
  bool narrow_scopes_;
  std::unordered_map<std::uint64_t, LiveGroup> live_;
  std::pair<std::uint64_t, LiveGroup*> last_used_;
  std::unordered_map<std::uint64_t, std::vector<Release>> releases_;  ///< By group, in time order.
  Chains device_chains_;
  std::uint64_t last_chain_ = 0;
};

}  // namespace kernscope::core::emulator
