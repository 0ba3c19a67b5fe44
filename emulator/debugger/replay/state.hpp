#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "emulator/runtime/state/work_item.hpp"
#include "model/backend/backend.hpp"
#include "model/view/buffer_contents.hpp"

// The plain values that the debugger takes and gives.
namespace kernscope::core::emulator::debug {

struct DebuggedLaunch {
  Launch launch;
  std::uint64_t repeat = 1;
  SourceLocation where;
};

struct NamedBuffer {
  BufferDescription description;
  BufferHandle handle{};
};

/// Launches of one program, whose buffers stand as they should before the first.
struct DebugPlan {
  std::vector<DebuggedLaunch> launches;
  std::vector<NamedBuffer> buffers;
  std::function<bool(const Finding&)> is_silenced;
  std::function<void(std::string_view)> print;  ///< Gets what kernels print, as they go forwards.
};

struct LaunchInfo {
  std::string kernel;
  Api api = Api::OpenCL;
  Geometry geometry;
  std::uint64_t repeat = 1;
  SourceLocation where;
  Size3 local{1, 1, 1};
  Size3 groups{};  ///< Zero if the launch breaks a limit.

  [[nodiscard]] std::uint32_t group_size() const { return static_cast<std::uint32_t>(volume(local)); }
  [[nodiscard]] Size3 local_id(WorkItem who) const { return unflatten(who.item, local); }
  [[nodiscard]] Size3 group_id(WorkItem who) const { return unflatten(who.group, groups); }
  [[nodiscard]] Size3 global_id(WorkItem who) const;
  // These give nothing for an id outside the launch.
  [[nodiscard]] std::optional<WorkItem> item_at(const Size3& global_id) const;
  [[nodiscard]] std::optional<std::uint64_t> group_at(const Size3& group_id) const;
  [[nodiscard]] std::optional<std::uint32_t> index_in_group(const Size3& local_id) const;
  /// "work-item 1000 in group 3", or "thread 232 in block 3 (work-item 1000)".
  [[nodiscard]] std::string name_of(WorkItem who) const;
};

/// One repeat of one launch. Both count from 0.
struct RunId {
  std::size_t launch = 0;
  std::uint64_t repeat = 0;

  auto operator<=>(const RunId&) const = default;
};

enum class Motion : std::uint8_t {
  Step,
  Next,
  Finish,
  Until,  ///< As Next, but not back to an earlier line.
  Barrier,
  Launch,  ///< To the start of the next launch or repeat.
  Continue,
};

struct Move {
  Motion motion = Motion::Step;
  bool backwards = false;  ///< Not with Until or Barrier.
  bool whole_group = false;
  std::size_t frame = 0;               ///< The one that it is about, for all but Step.
  std::optional<SourceLocation> line;  ///< Until's goal. An empty file is the current one.
};

struct Stop {
  enum class Reason : std::uint8_t {
    Arrived,
    Breakpoint,
    Watchpoint,
    Finding,
    ItemFinished,
    NoEarlierStep,
    Interrupted,
    End,
  };
  Reason reason = Reason::Arrived;
  int breakpoint = 0;
  // For a watchpoint: what was touched, and its value around the access.
  std::string element;
  std::string before;
  std::string after;
  SourceLocation access;
  bool has_written = false;
  std::string problem;                ///< Why a condition could not be evaluated.
  std::vector<std::size_t> findings;  ///< Indices of those that were met on the way.
  bool has_gone_back = false;         ///< To reach a work-item whose group had finished.
};

enum class Trigger : std::uint8_t { Line, Write, Read, Access };

struct BreakpointRequest {
  Trigger trigger = Trigger::Line;
  SourceLocation where;  ///< An empty file is the current one.
  std::string function;  ///< In place of `where`.
  std::string watched;   ///< An expression, for the other triggers.
  std::string condition;
  std::optional<Size3> work_item;  ///< A global id.
  std::optional<Size3> group;
  std::optional<Size3> local_id;
  bool is_temporary = false;
};

/// Its `where` is the line that it really stands on.
struct Breakpoint : BreakpointRequest {
  int id = 0;
  bool is_enabled = true;
  std::uint64_t hits = 0;
};

/// Whose variables an expression sees.
struct Context {
  std::size_t frame = 0;        ///< 0 is the innermost.
  std::optional<WorkItem> who;  ///< One of a group that is under way. Left out, the focus.
};

struct Frame {
  std::string function;
  SourceLocation where;
};

enum class Format : std::uint8_t { Natural, Hex, Decimal, Unsigned, Binary, Float, Character };

struct Value {
  std::string name;
  std::string expression;  ///< Gives it again.
  std::string type;
  std::string text;
  std::uint64_t children = 0;
  bool is_indexed = false;  ///< Its children are elements, not members.
  bool is_argument = false;
  bool is_register = false;
};

enum class ItemState : std::uint8_t { Ready, AtBarrier, AtCollective, Spinning, Trapped, Finished };

/// Work-items of one group that stand at the same place.
struct ItemSet {
  ItemState state = ItemState::Ready;
  Frame frame;
  std::vector<std::uint32_t> items;
};

/// How far the groups of a run have come. The lists are sorted.
struct GroupStates {
  std::uint64_t next = 0;  ///< Those before it have started.
  std::vector<std::uint64_t> started_ahead;
  std::vector<std::uint64_t> under_way;
  std::uint64_t finished = 0;
};

struct LocalArray {
  std::string name;
  BufferContents contents;
  std::size_t frame = 0;  ///< Where it has that name.
  bool is_typed = true;   ///< Otherwise the last axis is the bytes of each element.
};

/// What names a launch file's buffer in an expression, whatever the variables are called.
std::string buffer_expression(const std::string& name);

struct Write {
  RunId run;
  WorkItem who;
  SourceLocation where;
  std::string element;
  std::string value;
  bool is_ahead = false;  ///< The debugger has since gone back to before it.
  // To find it again.
  std::uint64_t step = 0;
  bool by_group = false;
};

struct History {
  std::vector<Write> writes;  ///< The latest, if there are very many.
  std::uint64_t total = 0;
};

}  // namespace kernscope::core::emulator::debug
