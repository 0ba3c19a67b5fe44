#pragma once

#include <deque>
#include <map>
#include <set>

#include "emulator/debugger/replay/stepped_group.hpp"

namespace kernscope::core::emulator::debug {

/// Who goes first. When that one cannot move, or has finished, the launch goes on in its own order.
struct Policy {
  enum class Kind : std::uint8_t { InOrder, Group, Item };
  Kind kind = Kind::InOrder;
  WorkItem who;

  bool operator==(const Policy&) const = default;
};

/// How far a launch has come.
struct Progress {
  std::uint64_t next = 0;                 ///< The first group that has not started.
  std::set<std::uint64_t> started_ahead;  ///< Beyond that one.
  std::uint64_t finished = 0;
  bool is_edited = false;  ///< Since its first group started.

  [[nodiscard]] bool has_begun() const { return next != 0 || !started_ahead.empty(); }
  [[nodiscard]] bool has_started(std::uint64_t group) const {
    return group < next || started_ahead.contains(group);
  }
  void note_started(GroupRange groups);
};

/// The stepped groups of one launch, and their order: one at a time, except while some wait for others.
class SteppedLaunch {
 public:
  SteppedLaunch(std::unique_ptr<LaunchState> state, Progress& progress, Records& records);

  [[nodiscard]] bool is_idle() const { return live_.empty(); }
  /// Null unless it is under way.
  [[nodiscard]] SteppedGroup* find(std::uint64_t group) const;
  [[nodiscard]] std::vector<std::uint64_t> live_groups() const;
  /// Whether waking the waiting groups has long brought none of them on.
  [[nodiscard]] bool has_stalled() const;

  Action next(const Policy& policy);
  /// Fills in the group of a Start.
  void perform(Action& action);
  void abandon_groups();

 private:
  void start(Action& action);
  void wake_one();

  std::unique_ptr<LaunchState> state_;
  Progress& progress_;
  Records& records_;
  std::uint64_t max_live_;
  std::deque<SteppedGroup> groups_;
  std::vector<SteppedGroup*> unused_;
  std::map<std::uint64_t, SteppedGroup*> live_;
  std::deque<SteppedGroup*> awake_;
  std::deque<SteppedGroup*> parked_;
  unsigned idle_wakes_ = 0;
};

}  // namespace kernscope::core::emulator::debug
