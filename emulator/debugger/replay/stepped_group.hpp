#pragma once

#include "emulator/abi/source_map.hpp"
#include "emulator/debugger/replay/journal.hpp"
#include "emulator/debugger/replay/state.hpp"
#include "emulator/runtime/services/observer.hpp"
#include "emulator/runtime/sync/group_scheduler.hpp"

namespace kernscope::core::emulator::debug {

class SteppedGroup;

/// What one tick of the debugger's clock does.
struct Action {
  enum class Kind : std::uint8_t {
    Start,        ///< Takes a new group to its first line.
    Run,          ///< Takes one work-item to its next suspension point.
    Synchronise,  ///< Carries out what some warps wait for.
    Turn,  ///< For a group in which none can run: passes a barrier, lets spinners try again, or ends it.
    Wake,  ///< Gives the parked groups another try.
  };
  Kind kind = Kind::Wake;
  std::uint64_t index = 0;        ///< The group's.
  SteppedGroup* group = nullptr;  ///< Null until it has started.
  /// The work-item to run, and those that follow it in a round: all that stand at the same suspension point.
  std::span<const std::uint32_t> items;
  bool starts_round = false;
  bool is_alone = false;  ///< Outside the group's own order.
  std::uint32_t warps = 0;
  std::size_t count = 1;  ///< How many of the items run. Each is a tick.
};

struct Touch {
  std::uint32_t item;
  std::uint32_t site;
  DeviceAddress address;
  std::uint64_t size;
  bool wrote;

  [[nodiscard]] bool overlaps(DeviceAddress start, std::uint64_t count) const {
    return address < start + count && start < address + size;
  }
};

/// What all stepped groups write to.
struct Records {
  Journal journal;
  bool wants_touches = false;
  std::vector<Touch> touches;  ///< Of the latest action.
};

struct StackFrame {
  const SourceFrame* source;
  /// Whose home slots it has: 0 for the present ones, else that many recursive calls deep.
  std::uint32_t level;
};

Arrival arrival_at(const KernelLayout& layout, std::uint32_t point);

/// A group whose work-items move a statement at a time.
///
/// Left to itself it keeps them in step as a GPU would: those that stand furthest back in the code go next.
class SteppedGroup final : public GroupObserver {
 public:
  enum class Result : std::uint8_t { Moved, Idled, Parks, Finished };

  SteppedGroup(const LaunchState& launch, Records& records);

  void start(std::uint64_t index);
  /// Asking changes nothing that a later answer depends on.
  Action next();
  /// What brings that work-item on soonest.
  Action next_for(std::uint32_t item);
  Result perform(const Action& action);

  [[nodiscard]] GroupScheduler& group() { return group_; }
  [[nodiscard]] const GroupScheduler& group() const { return group_; }
  [[nodiscard]] std::uint32_t size() const { return group_.launch().group_size; }
  [[nodiscard]] const KernelLayout& layout() const { return layout_; }
  [[nodiscard]] std::uint32_t point_of(std::uint32_t item) const { return group_.points()[item]; }
  [[nodiscard]] ItemState state_of(std::uint32_t item) const;
  [[nodiscard]] Arrival arrival_of(std::uint32_t item) const { return arrival_at(layout_, point_of(item)); }
  /// Whether it has finished or trapped.
  [[nodiscard]] bool is_over(std::uint32_t item) const {
    return !layout_.suspensions[point_of(item)].resumes();
  }
  /// How many recursive calls deep it is.
  [[nodiscard]] std::uint32_t recursion_of(std::uint32_t item) const { return items_[item].levels.size(); }
  /// How often it has been run.
  [[nodiscard]] std::uint64_t steps_of(std::uint32_t item) const { return items_[item].steps; }
  /// The point that it last ran from.
  [[nodiscard]] std::uint32_t last_point_of(std::uint32_t item) const { return items_[item].last_point; }
  /// Innermost first.
  [[nodiscard]] std::vector<StackFrame> frames_of(std::uint32_t item) const;
  [[nodiscard]] std::byte* homes_of(std::uint32_t item, std::uint32_t level);

  bool is_parked = false;

 private:
  struct SavedLevel {
    std::uint32_t call;
    Bytes homes;
  };

  struct Item {
    std::uint64_t steps = 0;
    std::uint32_t last_point = kStartPoint;
    std::vector<SavedLevel> levels;
  };

  void keep(const Bytespan& bytes) override { records_.journal.keep(bytes); }
  void observe(std::uint32_t item, std::uint32_t site, const Bytespan& bytes, bool wrote) override;
  void descend(std::uint32_t item, std::uint32_t call) override;
  void ascend(std::uint32_t item) override;

  [[nodiscard]] bool waits_in_warp(std::uint32_t item) const;
  /// The first of these work-items that can run and stands furthest back.
  [[nodiscard]] std::optional<std::uint32_t> hindmost(std::uint32_t first, std::uint32_t end) const;
  [[nodiscard]] bool may_synchronise(std::uint32_t warp) const;
  Action alone(std::uint32_t item);
  void run(const Action& action);
  Result synchronise(std::uint32_t warps);
  Result take_turn();

  const KernelLayout& layout_;
  Records& records_;
  GroupScheduler group_;
  std::vector<Item> items_;
  std::vector<std::uint32_t> round_;
  std::size_t done_in_round_ = 0;
  std::uint32_t chosen_ = 0;       ///< What an Action that is alone points to.
  std::uint32_t stuck_warps_ = 0;  ///< Their warp collectives have been tried since a lane last moved.
  std::size_t spinners_ = 0;
  unsigned idle_turns_ = 0;
  unsigned lone_spins_ = 0;
};

}  // namespace kernscope::core::emulator::debug
