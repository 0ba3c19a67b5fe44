#pragma once

#include "emulator/abi/memory_order.hpp"
#include "emulator/runtime/definedness/origins.hpp"
#include "emulator/runtime/races/group_races.hpp"
#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/sync/block_scheduler.hpp"
#include "emulator/runtime/sync/group_collectives.hpp"
#include "emulator/runtime/sync/thread_copies.hpp"

namespace kernscope::core::emulator {

/// A Group that runs to its end: it looks at where the work-items are suspended, carries out the barrier or
/// collective that they wait for, and resumes those that may go on.
class GroupScheduler : public Group {
 public:
  enum class Status : std::uint8_t {
    Finished,
    Waiting,  ///< It is spinning, perhaps for another group, which should get a turn.
    Cancelled,
  };

  enum class Turn : std::uint8_t { Moved, Spinning, Finished, Cancelled };

  GroupScheduler(const LaunchState& launch, std::size_t number);

  void start(std::uint64_t index);
  Status run();
  /// One round of `run`: ends the group, or takes it past its barrier or collectives. Spinners are left
  /// alone.
  Turn take_turn();

  [[nodiscard]] std::uint64_t barriers_passed() const { return races_.barriers_passed(); }
  /// All work-items that have not ended stand at a barrier of the whole group, and are about to go on.
  void pass_barrier(std::uint32_t point, std::uint32_t flags, Scope scope);

 private:
  /// Whether some work-item is so.
  struct Reasons {
    bool cancelled = false;
    bool trapped = false;
    bool spinning = false;
  };

  [[nodiscard]] Reasons reasons_present() const;
  /// Takes a group that stands at barriers or collectives a step further.
  BlockScheduler::Progress advance();
  /// The commonest turns, without the questions that the others need.
  void pass_common_barriers();
  void resume_spinners();
  Turn finish();

  GroupRaces races_;
  Origins origins_;
  ThreadCopies copies_;
  GroupCollectives collectives_;
  BlockScheduler block_;
};

}  // namespace kernscope::core::emulator
