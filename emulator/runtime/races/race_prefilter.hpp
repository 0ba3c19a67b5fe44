#pragma once

// Races are found in two steps. An exact detector that ran in parallel would need locks, and would still
// report different pairs of lines from run to run. So a launch first runs on all threads under this
// pre-filter, which asks only whether there could be a race. It knows barriers but not release and acquire,
// so it may suspect a correct kernel, but it never misses a race. If it suspects one, it undoes the launch's
// writes, and the launch runs again on one thread under race_detector.hpp. The user sees only that run.
// A kernel that uses the heap cannot be undone, and so goes straight to that step.
//
// Memory is divided into granules of a few bytes. Each has a 64-bit cell (abi/group_state.hpp has its bits)
// that says who accessed it last, when, and in which ways. "When" is an epoch: the time between two barriers
// of one group. An access brings a stamp with its own epoch and work-item, and the cell is one of these:
//
//   from an earlier launch      no conflict
//   from another group          a conflict if any access in this launch does not go with this one
//   from an earlier epoch       no conflict: a barrier lies between
//   from this epoch             a conflict if another work-item's access does not go with this one
//
// Reads go with reads, atomics with atomics, and writes with nothing. Epochs only count up, across groups and
// launches, so cells never need clearing.
//
// Ownership keeps our own threads from racing on cells. The first Group to touch a chunk of granules owns it:
// it saves the chunk's contents for the undo, and then updates its cells with plain stores. Other groups
// update a second set, the foreign cells, atomically, and the two sets are compared when the launch ends.
//
// The usual cases are emitted inline, by passes/checks/prefilter_cells.cpp. Buffers that the launch cannot
// write get no cells, and local accesses that cannot meet a conflicting one within an epoch get no code.

#include <cstdint>
#include <span>

#include "emulator/runtime/state/launch_state.hpp"

namespace kernscope::core::emulator {

class RacePrefilter {
 public:
  /// Gives cells to the buffers that the launch may write.
  void begin(std::span<const UsedBuffer> buffers, std::uint64_t groups);
  [[nodiscard]] bool owned_and_foreign_cells_conflict(std::span<const UsedBuffer> buffers) const;
  /// Gives the buffers back the contents and definedness that they had at `begin`.
  void undo(std::span<const UsedBuffer> buffers) const;

  /// Cells and owners from earlier launches are below it. As a cell's epoch it means "several groups", and as
  /// an owner "being claimed".
  [[nodiscard]] std::uint64_t launch_stamp() const { return launch_stamp_; }
  [[nodiscard]] std::uint64_t first_stamp(std::uint64_t group) const {
    return launch_stamp_ + ((group + 1) << group_shift_);
  }
  /// A group that runs out of epochs stays in its last, which can only cause needless suspicion.
  [[nodiscard]] std::uint64_t next_stamp(std::uint64_t stamp) const {
    const std::uint64_t next = stamp + (1 << kEpochShift);
    return (next ^ stamp) >> group_shift_ == 0 ? next : stamp;
  }

  /// Returns whether the access, by a work-item of the Group called `owner`, conflicts with an earlier one.
  bool conflicts(Buffer& buffer, std::uint64_t offset, std::uint64_t size, std::uint64_t owner,
                 std::uint64_t stamp, std::uint64_t kind) const;
  /// Returns whether `owner` has the chunk.
  bool claim(const Buffer& buffer, std::uint64_t chunk, std::uint64_t owner) const;

 private:
  struct Step {
    std::uint64_t cell;
    bool conflict;
  };

  [[nodiscard]] Step step(std::uint64_t cell, std::uint64_t stamp, std::uint64_t kind) const;
  bool update_foreign_cell(PrefilterState& state, std::uint64_t granule, std::uint64_t stamp,
                           std::uint64_t kind) const;

  std::uint64_t launch_stamp_ = 0;
  std::uint64_t end_stamp_ = 0;
  unsigned group_shift_ = 0;
  std::uint64_t generation_ = 1;  ///< Moves on when stamps run out and start again.
};

/// Drops the accesses to these bytes of local memory that only `item` has made: they now precede everything.
void forget_local_accesses(const GroupState& state, std::uint32_t item, std::uint64_t start,
                           std::uint64_t size);

}  // namespace kernscope::core::emulator
