#pragma once

#include <map>

#include "emulator/debugger/replay/lookahead.hpp"
#include "emulator/debugger/replay/stepped_launch.hpp"
#include "emulator/debugger/replay/viewpoint.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator::debug {

/// A moment of the debugged run.
struct Time {
  RunId run;
  std::uint64_t segment = 0;  ///< How many groups had finished when none was last under way.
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
  std::uint32_t level = 0;
  std::vector<Piece> pieces;
};

/// What one action has brought about.
struct Effects {
  Time before;
  std::span<const Touch> touches;
  std::vector<Finding> findings;  ///< Those that are new to its group.
  std::string output;
};

/// Looks on while time goes forwards. A call that returns true stops it.
class Watcher {
 public:
  Watcher() = default;
  Watcher(const Watcher&) = delete;
  Watcher& operator=(const Watcher&) = delete;
  virtual ~Watcher() = default;

  /// Asked before each group starts.
  virtual bool wants_touches() { return false; }
  /// The first of these groups that it has to see stepped, or their end.
  virtual std::uint64_t first_of_interest(GroupRange groups) { return groups.end; }
  virtual bool before(const Action& /*action*/) { return false; }
  /// Asked after that: whether the rest of the round may go as one action, in a launch that has no findings.
  virtual bool allows_whole_round() { return true; }
  virtual bool after(const Action& /*action*/, const Effects& /*effects*/) { return false; }
  /// What groups that were not stepped have printed.
  virtual void skipped(std::string_view /*output*/) {}
  /// Comes before the next run is entered.
  virtual bool run_ended() { return false; }
};

/// The one history of a debugged run. It is defined by stepping every group, in an order that a log of
/// policies and edits fixes, so any moment can be reached again by replay.
///
/// Going back starts from the journal, if the moment is in the present segment, or else from a checkpoint.
/// Where a look-ahead run shows that order does not matter, groups that nobody watches run in the ordinary
/// build.
class Timeline {
 public:
  enum class Ending : std::uint8_t { Stopped, Reached, Over, Interrupted, Refused, Deadlocked };

  Timeline(const Engine& engine, std::vector<LaunchInfo> launches);

  [[nodiscard]] const Engine& engine() const { return engine_; }
  [[nodiscard]] const std::vector<LaunchInfo>& launches() const { return launches_; }
  /// Not at the end.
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
  /// Null unless it is under way.
  [[nodiscard]] SteppedGroup* find(std::uint64_t group) const {
    return stepped_ ? stepped_->find(group) : nullptr;
  }
  /// Of the present run; an empty one until that begins.
  [[nodiscard]] const Lookahead& lookahead() { return lookaheads_[now_.run]; }
  /// Of the present launch, compiled for stepping.
  const KernelLayout& layout();
  /// For a Watcher's `first_of_interest`: the first of those groups that may write these bytes of a buffer.
  std::uint64_t first_writer(GroupRange groups, DeviceAddress address, std::uint64_t size);

  /// Goes forwards, by the log as far as that goes.
  Ending run(Watcher& watcher, std::optional<Time> limit = {});
  /// In either direction; an interrupt is left for later.
  void travel(Time target);
  /// The latest moment before `end` from which replay can start. `end` is not the very beginning.
  [[nodiscard]] Time restart_before(Time end) const;

  /// Drops the log's future, and goes on by this policy.
  void choose(const Policy& policy);
  /// Drops the log's future, and makes the edit. Its places have been checked.
  void edit(Edit edit);
  /// Changes to the build whose variables can be set.
  void allow_edits();

 private:
  struct Anchor {
    Time time;
    Progress progress;
  };

  [[nodiscard]] bool is_idle() const { return !stepped_ || stepped_->is_idle(); }
  [[nodiscard]] Policy policy_now() const;
  [[nodiscard]] std::optional<Time> next_entry() const;
  void drop_future();
  void apply(const Edit& edit);
  void enter_stepping();
  void leave_stepping();
  void restore(RunId run);

  /// These give nothing if time may go on.
  std::optional<Ending> between_groups(Watcher& watcher, std::optional<Time> limit);
  std::optional<Ending> step_groups(Watcher& watcher, std::optional<Time> limit);
  std::optional<Ending> perform(Action& action, Watcher& watcher);
  std::optional<Ending> end_segment(Watcher& watcher);
  [[nodiscard]] GroupRange groups_to_skip(Watcher& watcher, std::optional<Time> limit);
  void look_ahead_if_due(bool must_conclude);
  void drop_results();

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
  std::optional<Anchor> anchor_;  ///< Where undoing the journal leads.
  std::unique_ptr<SteppedLaunch> stepped_;
  /// The true present, while the buffers hold the results of a look-ahead run that may stand for the whole
  /// run.
  std::optional<Checkpoints::Snapshot> before_results_;
  double stepped_seconds_ = 0;  ///< Since the last look-ahead run.
};

}  // namespace kernscope::core::emulator::debug
