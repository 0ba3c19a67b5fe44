#pragma once

// The debugger never runs a kernel backwards. It makes the run repeatable, and reaches an earlier moment by
// restoring memory from before it and running forwards again.
//
// Order. The history is defined as if every group were stepped, on one thread, one Action at a time. The next
// action depends only on the state and on a Policy, which says whom the user wants to move first. So two
// logs, of policies and of the user's edits, fix the whole history. Choosing or editing in the past drops the
// entries after it, and a new future begins.
//
// Time. A run is one repeat of one launch. Its groups usually go one after another, and overlap only if one
// waits for another or the user switches between them. Whenever no group is in flight, the whole state is
// global memory and a Progress. The stretch from one such point to the next is a segment, so a moment is
// (run, segment, tick). For example, {run, 3, 10} is ten ticks after three groups had finished.
//
// Going back. Work-items are never saved, so replay starts only where none is in flight:
//   - at the start of the present segment (the anchor), by undoing the Journal of what it has overwritten.
//     The journal knows nothing of the heap or of edits to buffers, so with those there is no anchor;
//   - otherwise at the start of a run, from one of the Checkpoints of global memory.
//
// Going fast. Stepping is slow, so each run is first tried in the ordinary checked build, under a time
// limit: its look-ahead run. That finds the races, whose accesses are then recognised while stepping. It may
// also show that no order of work-items can change the results. Then, unless the user has edited this run
// or put a group first, groups that the Watcher has no interest in are skipped: they run in the ordinary
// build, on all threads, and leave the memory that stepping would have. A segment is numbered by the groups
// finished, so skipping changes no Time. If all groups are skipped, the look-ahead's results are simply kept.

#include <map>

#include "emulator/debugger/replay/lookahead.hpp"
#include "emulator/debugger/replay/stepped_launch.hpp"
#include "emulator/debugger/replay/viewpoint.hpp"
#include "model/support/immovable.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator::debug {

/// A moment of the history.
struct Time {
  RunId run;
  std::uint64_t segment = 0;  ///< Groups that had finished at the last point where none was in flight.
  std::uint64_t tick = 0;     ///< Actions and edits since then.

  auto operator<=>(const Time&) const = default;
};

/// A change that the user made.
struct Edit {
  struct Piece {
    Place place;
    Bytes data;
  };
  std::optional<WorkItem> who;
  std::uint32_t level = 0;  ///< As in a StackFrame.
  std::vector<Piece> pieces;
};

/// What one action has brought about.
struct Effects {
  Time before;
  std::span<const Touch> touches;
  std::vector<Finding> findings;  ///< Those that are new to its group.
  std::string output;
};

/// Observes the timeline as it runs forwards: a step command, the breakpoints, or a search. A call that
/// returns true stops it.
class Watcher : Immovable {
 public:
  virtual ~Watcher() = default;

  /// Whether Effects should list the memory accesses. Asked before each group starts.
  virtual bool wants_touches() { return false; }
  /// The first of these groups that it has to see stepped, or their end. Earlier ones may be skipped.
  virtual std::uint64_t first_of_interest(GroupRange groups) { return groups.end; }
  virtual bool before(const Action& /*action*/) { return false; }
  /// Asked after `before`, in a launch with no findings: whether all the action's work-items may take their
  /// step at once, which is faster than one by one.
  virtual bool allows_whole_round() { return true; }
  virtual bool after(const Action& /*action*/, const Effects& /*effects*/) { return false; }
  /// What groups that were not stepped have printed.
  virtual void skipped(std::string_view /*output*/) {}
  /// Comes before the next run is entered.
  virtual bool run_ended() { return false; }
};

/// The history of a debugged plan, and the present moment in it.
class Timeline {
 public:
  enum class Ending : std::uint8_t { Stopped, Reached, Over, Interrupted, Refused, Deadlocked };

  Timeline(const Engine& engine, std::vector<LaunchInfo> launches);

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] const std::vector<LaunchInfo>& launches() const { return launches_; }
  /// The present launch. Requires !is_over().
  [[nodiscard]] const LaunchInfo& launch() const { return launches_[now_.run.launch]; }
  [[nodiscard]] Time now() const { return now_; }
  /// The furthest moment that has been reached with the present edits.
  [[nodiscard]] Time horizon() const { return std::max(horizon_, now_); }
  [[nodiscard]] bool is_over() const { return now_.run.launch == launches_.size(); }
  [[nodiscard]] const Progress& progress() const { return progress_; }
  [[nodiscard]] std::vector<std::uint64_t> live_groups() const {
    return stepped_ ? stepped_->live_groups() : std::vector<std::uint64_t>();
  }
  /// By launch: how long its last look-ahead run took; 0 before the first.
  [[nodiscard]] const std::vector<double>& seconds() const { return seconds_; }
  [[nodiscard]] RunId run_after(RunId run) const;
  [[nodiscard]] RunId run_before(RunId run) const;
  /// Null unless that group is in flight.
  [[nodiscard]] SteppedGroup* find(std::uint64_t group) const {
    return stepped_ ? stepped_->find(group) : nullptr;
  }
  /// Of the present run; an empty one until that begins.
  [[nodiscard]] const Lookahead& lookahead() { return lookaheads_[now_.run]; }
  /// Of the present launch, compiled for stepping.
  const KernelLayout& layout();
  /// For a Watcher's `first_of_interest`: the first of those groups that may write these bytes of a buffer.
  std::uint64_t first_writer(GroupRange groups, DeviceAddress address, std::uint64_t size);

  /// Runs forwards until the watcher or the limit stops it. Logged policies and edits are replayed on the
  /// way.
  Ending run(Watcher& watcher, std::optional<Time> limit = {});
  /// Goes to a moment in either direction, unwatched. An interrupt on the way stays pending for the next
  /// `run`.
  void travel(Time target);
  /// The latest moment before `end` from which replay can start. `end` is not the very beginning.
  [[nodiscard]] Time restart_before(Time end) const;

  /// Drops the log's future, and goes on by this policy.
  void choose(const Policy& policy);
  /// Drops the log's future, and makes the edit. Its places have been checked.
  void edit(Edit edit);
  /// Changes to the build whose variables can be set, and replays to the present in it.
  void allow_edits();

 private:
  /// The start of the present segment.
  struct Anchor {
    Time time;
    Progress progress;
  };

  /// Whether no group is in flight.
  [[nodiscard]] bool is_idle() const { return !stepped_ || stepped_->is_idle(); }
  [[nodiscard]] Policy policy_now() const;
  /// When the next logged policy or edit takes effect.
  [[nodiscard]] std::optional<Time> next_entry() const;
  void drop_future();
  void apply(const Edit& edit);
  void enter_stepping();
  void leave_stepping();
  /// Goes to the latest checkpoint at or before the start of that run.
  void restore(RunId run);

  // Parts of `run`. Each gives nothing if time may go on.
  std::optional<Ending> between_groups(Watcher& watcher, std::optional<Time> limit);
  std::optional<Ending> step_groups(Watcher& watcher, std::optional<Time> limit);
  std::optional<Ending> perform(Action& action, Watcher& watcher);
  std::optional<Ending> end_segment(Watcher& watcher);
  [[nodiscard]] GroupRange groups_to_skip(Watcher& watcher, std::optional<Time> limit);
  /// Makes the run's look-ahead, unless it has one. Unless it must conclude, it has a time limit.
  void look_ahead_if_due(bool must_conclude);
  /// Puts back the memory in `before_results_`, if any.
  void drop_results();

  /// Also clears the interrupt.
  bool is_interrupted() { return engine_.control.cancel.exchange(CancelReason::None) != CancelReason::None; }

  const Engine& engine_;
  std::vector<LaunchInfo> launches_;
  std::vector<double> seconds_ = std::vector<double>(launches_.size());
  std::map<Time, Policy> policies_;  ///< Each holds until the next, or the end of its run.
  std::map<Time, Edit> edits_;
  std::map<RunId, Lookahead> lookaheads_;
  std::map<std::size_t, const KernelLayout*> layouts_;  ///< By launch.
  Checkpoints checkpoints_;
  Stepping stepping_ = Stepping::On;

  Time now_;
  Time horizon_;
  Progress progress_;
  Records records_;
  std::optional<Anchor> anchor_;  ///< Nothing if undoing the journal would not lead there.
  std::unique_ptr<SteppedLaunch> stepped_;
  /// Memory from before a look-ahead run, while the buffers hold that run's results. They stay if no group
  /// needs stepping; otherwise this is restored. `first_writer` uses it in the same way for its own run.
  std::optional<Checkpoints::Snapshot> before_results_;
  double stepped_seconds_ = 0;  ///< Since the last look-ahead run.
};

}  // namespace kernscope::core::emulator::debug
