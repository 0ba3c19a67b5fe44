#pragma once

#include <cstdint>
#include <span>

#include "emulator/runtime/state/launch_state.hpp"

namespace kernscope::core::emulator {

/// The quick first step of race detection, which runs on all threads. It knows only barriers, and never
/// misses a race; what it suspects, the exact detector settles in a second run. For that it can undo a
/// launch's writes.
///
/// Each granule of written memory has a cell (see abi.hpp) that sums up its accesses. Epochs only ever count
/// up, across groups and launches, so cells never need clearing.
///
/// The first Group to touch a chunk of granules owns it: it saves the chunk's contents, and may then update
/// its cells with plain stores, as generated code does. Others share a second set of cells, and the two sets
/// are compared when the launch ends.
class RacePrefilter {
 public:
  /// Gives cells to the buffers that the launch may write.
  void begin(std::span<const UsedBuffer> buffers, std::uint64_t groups);
  [[nodiscard]] bool owned_and_foreign_cells_conflict(std::span<const UsedBuffer> buffers) const;
  /// Gives the buffers back the contents and definedness that they had at `begin`.
  void undo(std::span<const UsedBuffer> buffers) const;

  /// Older cells and owners are below it. It also stands for "several groups", and for a chunk being claimed.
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
