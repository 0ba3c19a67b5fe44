#pragma once

// The pre-filter's record of memory that fences, atomics or barriers of part of a group keep in order. Each
// granule has a slot: its last write, and the reads and atomics since then that no later one stands for. An
// access asks happens_before.hpp about each entry that it conflicts with.
//
// Lanes of a warp share an entry. Other warps' entries go in a list, whose nodes are shared among all
// granules with the same history, so a table that every group reads costs a node for each warp and not for
// each access. An entry may claim more than happened, which can only cause needless suspicion.

#include <array>
#include <atomic>
#include <deque>
#include <span>

#include "emulator/runtime/races/happens_before.hpp"
#include "emulator/runtime/races/suspicions.hpp"

namespace kernscope::core::emulator {

/// Accesses at one time, by 2 to the power of `width` neighbours in a warp.
struct SlotEntry {
  static constexpr std::uint64_t kLimit = 1 << 22;  ///< For times and groups.

  std::uint64_t kinds : 4;
  std::uint64_t item : 13;
  std::uint64_t width : 3;
  std::uint64_t time : 22;
  std::uint64_t group : 22;

  bool operator==(const SlotEntry&) const = default;
};

/// An entry in a list. It never changes while anything refers to it.
struct SlotNode {
  SlotEntry entry{};
  SlotNode* next = nullptr;
  std::atomic<std::uint32_t> references = 0;
  std::uint8_t kinds = 0;  ///< Of the whole list from here on.
};

/// Zeros are an empty one.
struct Slot {
  SlotEntry write;
  SlotEntry latest;  ///< Of the reads and atomics since then.
  SlotNode* earlier;
};

/// One work-item's access, whichever granules it touches.
struct SlotAccess {
  AccessKind kind;
  RaceTraits traits;
  Domain domain;
  bool is_strict;
  DeviceAddress address;
  std::uint64_t group;
  std::uint32_t item;
};

/// Checks one group's accesses against slots, and adds them. The caller has each slot to itself meanwhile.
class SlotChecker {
 public:
  /// The worst that the access shows in any of the slots.
  Suspicion touch(std::span<Slot> slots, const SlotAccess& access, HappensBefore& order);
  /// What was found to be ordered for the last group says nothing of the next.
  void start() { hold(verified_, nullptr); }
  /// Drops the accesses that only `item` has made.
  static void forget(std::span<Slot> slots, std::uint32_t item);

 private:
  class Visit;

  /// Takes a reference to `node`, and gives up the one that `holder` had.
  void hold(SlotNode*& holder, SlotNode* node);
  SlotNode* node_for(const SlotEntry& entry, SlotNode* next);

  std::deque<SlotNode> nodes_;  ///< Other groups may refer to these until the launch ends.
  SlotNode* free_ = nullptr;
  std::array<SlotNode*, 64> recent_{};  ///< Granules with the same history find the same node here.
  SlotNode* verified_ = nullptr;        ///< A list that precedes the whole group.
  const HappensBefore* verified_by_ = nullptr;
};

}  // namespace kernscope::core::emulator
