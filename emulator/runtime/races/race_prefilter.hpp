#pragma once

// Races are found in two steps. An exact detector that ran in parallel would report different pairs of lines
// from run to run. So a launch runs on all threads under this pre-filter, which asks only whether there could
// be a race, and at which sites. It may suspect a correct kernel, but it never misses a race, and it can undo
// the launch's writes. launch/race_search.hpp says what follows a suspicion.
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
// launches, so cells never need clearing. With warp barriers, local memory has the same rules one level down:
// read "the group's epoch" for the launch, and "warp" for the group.
//
// Ownership keeps our own threads from racing on cells. The first Group to touch a chunk of granules owns it:
// it saves the chunk's contents for the undo, and then updates its cells with plain stores. Other groups
// update a second set, the foreign cells, atomically, and the two sets are compared when the launch ends.
//
// Cells know no other synchronisation, but for barriers of the whole grid (grid_phases.hpp). Where they show
// a conflict in a kernel that has some, that buffer, or local memory, gets the slots of access_slots.hpp
// instead, which know all of it. The rest keeps its cells.
//
// The usual cases are emitted inline, by passes/checks/prefilter_cells.cpp. Buffers that the launch cannot
// write get no cells, and local accesses that cannot meet a conflicting one within an epoch get no code. Nor
// has a buffer cells while a tally (passes/checks/tally.cpp) shows that each element is one work-item's.

#include <llvm/ADT/SmallPtrSet.h>

#include <cstdint>
#include <deque>
#include <functional>
#include <span>

#include "emulator/runtime/races/grid_phases.hpp"
#include "emulator/runtime/races/race_shadow.hpp"
#include "emulator/runtime/races/suspicions.hpp"
#include "emulator/runtime/state/launch_state.hpp"

namespace kernscope::core::emulator {

/// An access by the lanes of `mask`, whose items follow `item` and whose bytes are `stride` apart.
struct LaneAccess {
  std::uint32_t item = 0;
  std::uint32_t site = 0;
  AccessKind kind = AccessKind::Read;
  Bytespan bytes;
  std::uint64_t stride = 0;
  std::uint32_t mask = 1;
};

class RacePrefilter {
 public:
  struct Plan {
    std::function<Watch(const Buffer&)> watch_of;
    Watch local_watch = Watch::Cells;
    bool stops_at_once = false;  ///< At any suspicion. Otherwise the launch goes on, and they are collected.
    bool is_parallel = false;
    std::uint64_t groups_at_once = 0;  ///< The launch's groups, if all can be alive together.
    bool expects_slots = false;        ///< A buffer that is found late may want them.
  };

  /// Gives a RaceShadow to each buffer that the launch may write.
  void begin(std::span<const UsedBuffer> buffers, const KernelLayout& layout, std::uint64_t groups,
             Plan plan);
  /// The same for one that it has come upon since.
  void watch(Buffer& buffer, const Usage& usage);
  [[nodiscard]] bool watches(const Buffer& buffer) const { return watched_.contains(&buffer); }
  /// After the launch has run.
  void end();
  /// One of these must follow, before the buffers are used again.
  void undo();
  void keep();
  void end_rewinding();
  /// Frees shadows that are far larger than any live buffer needs.
  void trim(const DeviceMemory& memory);

  [[nodiscard]] const Plan& plan() const { return plan_; }
  /// The fence flags of the memory that has slots.
  [[nodiscard]] std::uint32_t ordered_domains() const { return ordered_domains_; }
  [[nodiscard]] std::vector<Suspicions::Suspect> suspects() const { return suspicions_->all(); }
  /// Those whose cells showed a conflict that a closer watch may clear.
  [[nodiscard]] std::vector<const RaceShadow*> unclear_buffers() const;
  [[nodiscard]] bool is_local_unclear() const { return is_local_unclear_; }
  /// Whether groups met in a way that depends on our threads' timing.
  [[nodiscard]] bool needs_one_thread() const { return needs_one_thread_; }

  [[nodiscard]] bool has_tally_failed() const { return has_tally_failed_; }
  void fail_tally() { has_tally_failed_ = true; }
  /// When a Group has done.
  void add_tallied(std::uint64_t granules) { tallied_ += granules; }

  /// Gives the group its first stamps in the launch, or in the phase.
  void enter(Group& group) const;
  /// One that fences global memory.
  void pass_barrier(Group& group, std::uint32_t site);
  /// Returns whether the group then owns all the chunks.
  bool claim(Group& group, RaceShadow& shadow, std::uint64_t first, std::uint64_t last);
  /// After a barrier. A group that runs out of epochs or steps stays in its last, which can only cause
  /// needless suspicion.
  [[nodiscard]] std::uint64_t next_stamp(std::uint64_t stamp, bool is_fenced) const {
    const std::uint64_t next = (stamp & ~kStepBits) + (1 << kEpochShift);
    if (is_fenced && (next ^ stamp) >> group_shift_ == 0) return next;
    return (stamp & kStepBits) == kStepBits ? stamp : stamp + (1 << kStepShift);
  }

  /// Before the access.
  void touch(Group& group, const LaneAccess& access);
  /// The rest of that, once local cells have shown a conflict.
  void note_local_conflict(Group& group, const LaneAccess& access);
  /// Drops the accesses to these bytes of local memory that only `item` has made: they now precede
  /// everything.
  void forget_local_accesses(Group& group, std::uint32_t item, const Bytespan& bytes) const;
  void watch_new_block(Buffer& block) const;

 private:
  struct Step {
    std::uint64_t cell;
    Doubt doubt = Doubt::None;
  };

  /// What an access brings to the cells of a buffer.
  struct Mark {
    std::uint64_t stamp;
    std::uint64_t kinds;
    std::uint64_t forbidden;  ///< Kinds that no order, or no work-item's own, excuses.
    bool reads_end_at_barriers;
  };

  void order_buffers();
  void begin_stamps();
  [[nodiscard]] bool begin_phase();
  /// Returns false if the group may not use the shadow's cells.
  bool admit(Group& group, RaceShadow& shadow);
  [[nodiscard]] Step step(std::uint64_t cell, const Mark& mark) const;
  Suspicion touch_cells(Group& group, RaceShadow& shadow, const LaneAccess& access) const;
  [[nodiscard]] bool can_watch_closer(const RaceShadow& shadow) const;
  void suspect(const Group& group, std::uint32_t site, const Suspicion& suspicion);

  const KernelLayout* layout_ = nullptr;
  Plan plan_;
  std::deque<RaceShadow> shadows_;  ///< The largest first. Those of earlier launches may follow this one's.
  std::size_t in_use_ = 0;
  llvm::SmallPtrSet<const Buffer*, 8> watched_;
  std::uint64_t released_at_trim_ = 0;
  std::uint32_t ordered_domains_ = 0;
  std::uint64_t groups_ = 0;
  std::uint64_t launch_stamp_ = 0;  ///< Cells and owners from earlier launches, or phases, are below it.
  std::uint64_t end_stamp_ = 0;
  unsigned group_shift_ = 0;
  std::optional<GridPhases> phases_;
  std::unique_ptr<Suspicions> suspicions_;
  std::atomic<bool> is_local_unclear_ = false;
  std::atomic<bool> needs_one_thread_ = false;
  std::atomic<bool> has_tally_failed_ = false;
  std::atomic<std::uint64_t> tallied_ = 0;
};

}  // namespace kernscope::core::emulator
