#pragma once

#include <memory>

#include "emulator/debugger/replay/state.hpp"
#include "emulator/emulator.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::emulator::debug {

/// Steps through launches, forwards and backwards. The prompt, the DAP server and the inspector are its
/// views.
///
/// A call that throws InputError has changed nothing. Any thread may stop a motion through the back end's
/// RunControl, and a stop that no motion has taken waits for the next. All else is for one thread at a time.
class Debugger : Immovable {
 public:
  /// It stands before the first launch. The emulator must be open for debugging, and while the debugger
  /// lives it serves only to read buffers.
  Debugger(const Emulator& emulator, DebugPlan plan);
  ~Debugger();

  [[nodiscard]] const std::vector<LaunchInfo>& launches() const;
  /// The run that is under way or comes next; the last one, at the end.
  [[nodiscard]] RunId run() const;
  [[nodiscard]] bool is_at_end() const;
  /// Nothing between launches.
  [[nodiscard]] std::optional<WorkItem> focus() const;
  [[nodiscard]] std::uint64_t groups_finished() const;
  [[nodiscard]] GroupStates groups() const;
  /// By launch: how long one checked run of it takes, or 0 if none has been made.
  [[nodiscard]] std::vector<double> seconds() const;

  /// Going forwards from an earlier moment forgets the edits that came after it.
  Stop move(const Move& move);
  /// To the start of that run, past any breakpoint. A launch beyond the last is the end.
  Stop go_to(RunId run);
  /// Starts its group if need be, or goes back to that start if the group has finished.
  Stop go_to(WorkItem who);
  /// To just before it.
  Stop go_to(const Write& write);
  /// To just before the faulty access, or for a race, the other access.
  Stop go_to_finding(std::size_t index, bool other_side = false);

  /// All that have been met so far.
  [[nodiscard]] std::vector<Finding> findings() const;
  [[nodiscard]] std::vector<RunId> finding_runs() const;
  /// False for the rest of a run in which a value has been set.
  [[nodiscard]] bool looks_for_races() const;

  Breakpoint add_breakpoint(const BreakpointRequest& request, const Context& context = {});
  /// Throws InputError if it cannot be watched at all.
  [[nodiscard]] bool can_watch_reads(const std::string& expression, const Context& context = {}) const;
  void remove_breakpoint(int id);
  void enable_breakpoint(int id, bool enabled);
  void set_condition(int id, const std::string& condition);
  [[nodiscard]] std::vector<Breakpoint> breakpoints() const;

  /// Innermost first. A work-item that has finished keeps the frames of its last line.
  [[nodiscard]] std::vector<Frame> backtrace(std::optional<WorkItem> who = {}) const;
  /// Where the work-items of the focus's group stand.
  [[nodiscard]] std::vector<ItemSet> item_sets() const;
  [[nodiscard]] ItemState state_of(WorkItem who) const;
  /// Arguments and locals, in the order of their declarations.
  [[nodiscard]] std::vector<Value> variables(const Context& context = {}) const;
  /// The program's own variables, then the plan's buffers.
  [[nodiscard]] std::vector<Value> globals(const Context& context = {}, bool with_buffers = true) const;
  [[nodiscard]] Value evaluate(const std::string& expression, const Context& context = {},
                               Format format = Format::Natural) const;
  [[nodiscard]] std::vector<Value> children(const std::string& expression, std::uint64_t first,
                                            std::uint64_t count, const Context& context = {}) const;
  [[nodiscard]] std::string type_of(const std::string& expression, const Context& context = {}) const;
  /// The expression's text for each work-item of the focus's group.
  [[nodiscard]] std::vector<std::string> lanes(const std::string& expression, std::size_t frame = 0,
                                               Format format = Format::Natural) const;
  [[nodiscard]] BufferContents read_buffer(const std::string& name) const;
  /// Whether reading it would give those contents again.
  [[nodiscard]] bool buffer_holds(const std::string& name, const BufferContents& contents) const;
  /// Those of the focus's group that its frames have names for.
  [[nodiscard]] std::vector<LocalArray> local_arrays() const;
  /// Changes a variable or an element, and forgets any future that the debugger has come back from.
  /// Gives what it holds then.
  Value assign(const std::string& target, const std::string& value, const Context& context = {});
  /// The writes to an element or variable, up to the furthest moment that has been reached.
  History history(const std::string& expression, const Context& context = {});

  [[nodiscard]] std::vector<std::string> functions() const;
  /// Those with code in them.
  [[nodiscard]] std::vector<std::string> files() const;
  /// The line with code that a breakpoint there would stand on.
  [[nodiscard]] SourceLocation resolve(const SourceLocation& where, const std::string& function = "") const;

  /// The focus's line, or the first of the launch's kernel.
  [[nodiscard]] SourceLocation current_place() const;

 private:
  struct Parts;
  std::unique_ptr<Parts> parts_;
};

}  // namespace kernscope::core::emulator::debug
