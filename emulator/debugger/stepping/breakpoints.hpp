#pragma once

#include <map>

#include "emulator/debugger/values/watched.hpp"

namespace kernscope::core::emulator::debug {

struct Hit {
  int id = 0;
  WorkItem who;
  std::string problem;  ///< With the condition.
  // For a watchpoint.
  const Watched* watched = nullptr;
  Contact contact;
  Time before;
};

/// The user's breakpoints and watchpoints, and whether a work-item meets one.
class Breakpoints {
 public:
  explicit Breakpoints(const Environments& environments) : environments_(environments) {}

  /// The request's place is a line with code.
  Breakpoint add(const BreakpointRequest& request, const Context& context);
  void remove(int id);
  void enable(int id, bool enabled);
  void set_condition(int id, const std::string& condition, const Context& context);
  [[nodiscard]] std::vector<Breakpoint> all() const;

  // For a Watcher to pass on. Between groups, one of the first two comes before the others.
  std::uint64_t first_of_interest(GroupRange groups);
  bool wants_touches();
  void prepare(const Action& action) {
    for (Entry* entry : watchpoints_) entry->watched->prepare(action);
  }
  [[nodiscard]] bool stand_at(std::uint32_t stop) const {
    return stop < by_point_.size() && !by_point_[stop].empty();
  }
  std::optional<Hit> hit_at_line(SteppedGroup& group, std::uint32_t item);
  std::optional<Hit> hit_by(const Action& action, const Effects& effects);
  /// Whether a condition has read memory since this was last asked.
  bool have_read_memory() { return std::exchange(have_read_memory_, false); }

  /// Counts a hit at which the debugger stops. A temporary breakpoint goes.
  void count(int id);

 private:
  struct Entry {
    Breakpoint breakpoint;
    std::unique_ptr<Watched> watched;
    // For the present launch.
    std::optional<std::uint64_t> only_group;
    std::optional<std::uint32_t> only_item;
    std::vector<std::optional<Expression>> conditions;  ///< By stop.
  };

  Entry& find(int id);
  void check_condition(const BreakpointRequest& request, const Context& context) const;
  void check_filter(const BreakpointRequest& request) const;
  /// Returns false if no work-item of the present launch passes the filter.
  bool aim(Entry& entry) const;
  void refresh();
  std::optional<Hit> hit_if_wanted(Entry& entry, SteppedGroup& group, std::uint32_t item, std::uint32_t stop);

  const Environments& environments_;
  std::map<int, Entry> entries_;
  int last_id_ = 0;
  bool have_read_memory_ = false;

  // The enabled ones, for one launch.
  std::optional<std::size_t> launch_;
  std::vector<Entry*> on_lines_;
  std::vector<Entry*> watchpoints_;
  std::vector<std::vector<Entry*>> by_point_;
};

}  // namespace kernscope::core::emulator::debug
