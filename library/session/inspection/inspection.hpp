#pragma once

#include <map>
#include <set>

#include "library/session/debug/debug_session.hpp"
#include "model/view/plane.hpp"

namespace kernscope::core {

struct ValueNode {
  debug::Value value;
  bool has_changed = false;
  std::vector<ValueNode> children;  ///< If it is open: the first of them.
};

/// What the viewer wants to see at each stop.
struct Subscription {
  std::size_t frame = 0;
  std::vector<std::string> watches;
  std::vector<std::string> lanes;
  std::set<std::string> open;  ///< Expressions.
};

struct LaneColumn {
  std::string expression;
  std::vector<std::string> texts;  ///< By work-item.
  std::vector<bool> have_changed;
};

/// A launch file's buffer, or an array in the local memory of the focus's group.
struct BufferName {
  std::string name;
  bool is_local = false;

  auto operator<=>(const BufferName&) const = default;
};

/// All that a viewer shows of one moment, apart from the contents of buffers.
struct Snapshot {
  debug::RunId run;
  bool is_at_end = false;
  std::optional<emulator::WorkItem> focus;
  std::string summary;  ///< Why it has stopped, and where.
  debug::GroupStates groups;
  std::vector<debug::ItemSet> item_sets;
  std::vector<debug::Frame> frames;
  std::size_t frame = 0;
  std::vector<ValueNode> watches;
  std::vector<ValueNode> variables;
  std::vector<LaneColumn> lanes;
  std::vector<debug::Breakpoint> breakpoints;
  std::vector<Finding> findings;           ///< The debugger's, then those about the launch file.
  std::vector<debug::RunId> finding_runs;  ///< For the debugger's.
  std::vector<double> seconds;             ///< By launch.
  std::vector<BufferName> buffers;
};

/// One value of a buffer, as the debugger is asked about it.
struct Element {
  std::string label;
  std::string expression;
  std::size_t frame = 0;
};

/// Turns a debugger's state into plain values that another thread can keep, and follows what changes between
/// stops. It is for one thread at a time.
class Inspection {
 public:
  Inspection(LaunchPlan plan, const BackendOptions& options, DebugSession::Printer print)
      : session_(std::move(plan), options, {}, std::move(print)) {}

  [[nodiscard]] const DebugSession& session() const { return session_; }
  [[nodiscard]] debug::Debugger& debugger() const { return session_.debugger(); }

  /// Follows each motion or edit. Changes are marked against the stop before.
  void note(const debug::Stop& stop);
  Snapshot snapshot(const Subscription& subscription);

  // These throw InputError if there is no such buffer at present.
  std::shared_ptr<const Plane> plane_of(const BufferName& buffer, const Plane::Choice& choice);
  [[nodiscard]] Element element_of(const BufferName& buffer, std::uint64_t component) const;
  /// Runs to the end, and goes back to just before the element's last write. Throws InputError if it has
  /// none.
  debug::Stop go_to_last_write(const Element& element) const;
  /// As with a breakpoint there for this one run.
  debug::Stop run_to(const SourceLocation& line, bool whole_group) const;

 private:
  /// Texts by what they are the values of.
  using Texts = std::map<std::string, std::string>;

  bool has_changed(const std::string& key, const std::string& text);
  ValueNode node_for(debug::Value value, const Subscription& subscription, const std::string& owner,
                     unsigned depth = 0);
  void add_values(Snapshot& snapshot, const Subscription& subscription);
  [[nodiscard]] std::string summary() const;
  [[nodiscard]] debug::LocalArray local_array(const std::string& name) const;
  SharedContents contents_of(const BufferName& buffer);

  DebugSession session_;
  debug::Stop stop_;
  std::vector<Finding> mismatches_;
  Texts earlier_texts_;
  Texts texts_;
  std::map<BufferName, SharedContents> earlier_contents_;
  std::map<BufferName, SharedContents> contents_;
  std::optional<std::uint64_t> group_;  ///< Whose local arrays those are.
  std::shared_ptr<const Plane> last_plane_;
  Plane::Choice last_choice_;
};

}  // namespace kernscope::core
