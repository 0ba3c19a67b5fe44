#pragma once

#include <set>

#include "emulator/debugger/stepping/breakpoints.hpp"
#include "emulator/debugger/stepping/finding_list.hpp"

namespace kernscope::core::emulator::debug {

/// The places at which work-items have already been shown, so that they can leave a breakpoint.
class Shown {
 public:
  void add(RunId run, const SteppedGroup& group, std::uint32_t item) {
    places_.insert(key(run, group, item));
  }
  [[nodiscard]] bool has(RunId run, const SteppedGroup& group, std::uint32_t item) const {
    return places_.contains(key(run, group, item));
  }
  void clear() { places_.clear(); }

 private:
  using Key = std::tuple<RunId, std::uint64_t, std::uint32_t, std::uint64_t, std::uint32_t>;
  static Key key(RunId run, const SteppedGroup& group, std::uint32_t item) {
    return {run, group.group().index(), item, group.steps_of(item), group.point_of(item)};
  }

  std::set<Key> places_;
};

/// Watches a motion forwards: shows the output, and stops for findings, breakpoints or the goal.
class Advance final : public Watcher {
 public:
  struct Orders {
    Breakpoints* breakpoints = nullptr;
    std::optional<WorkItem> only;  ///< The one work-item for which those on lines count.
    bool stops_for_findings = true;
    std::function<bool(const Action&)> has_arrived;
    bool needs_any_group = false;  ///< The goal may lie in one that has not started.
  };

  Advance(Timeline& timeline, FindingList& list, const Shown& shown,
          const std::function<void(std::string_view)>& print, Orders orders)
      : timeline_(timeline), list_(list), shown_(shown), print_(print), orders_(std::move(orders)) {}

  bool wants_touches() override;
  std::uint64_t first_of_interest(GroupRange groups) override;
  bool before(const Action& action) override;
  bool allows_whole_round() override { return !orders_.has_arrived && !wants_touches_ && !looks_again_; }
  bool after(const Action& action, const Effects& effects) override;
  void skipped(std::string_view output) override;
  bool run_ended() override;

  std::optional<Hit> hit;
  std::vector<std::size_t> findings;
  std::optional<Time> before_fault;
  std::optional<WorkItem> latest;  ///< The one at fault, or else the last that was about to run.

 private:
  bool hits_breakpoint(const Action& action);
  bool meets_finding(const Action& action, const Effects& effects);

  Timeline& timeline_;
  FindingList& list_;
  const Shown& shown_;
  const std::function<void(std::string_view)>& print_;
  Orders orders_;
  std::vector<std::pair<Finding, RaceSide>> races_;  ///< Those that are awaited in this run.
  bool has_looked_at_round_ = false;
  bool looks_again_ = false;
  bool wants_touches_ = false;
};

}  // namespace kernscope::core::emulator::debug
