#pragma once

#include "emulator/debugger/replay/timeline.hpp"

namespace kernscope::core::emulator::debug {

/// Whether they are the same fault at the same place.
bool is_repeat(const Finding& a, const Finding& b);
/// Whether the action made that access.
bool shows(const RaceSide& side, const Action& action, const Effects& effects);
/// Who stands before the fault, when that action is undone.
std::optional<WorkItem> culprit(const Finding& finding, const Action& action, const LaunchInfo& launch);

/// The findings that the debugger has met. It stops for each once, or again after going back to before it.
class FindingList {
 public:
  struct Entry {
    Finding finding;
    RunId run;
    std::optional<std::array<RaceSide, 2>> sides;
    std::optional<Time> met_at;
  };

  FindingList(Timeline& timeline, std::function<bool(const Finding&)> is_silenced)
      : timeline_(timeline), is_silenced_(std::move(is_silenced)) {}

  [[nodiscard]] const std::vector<Entry>& all() const { return entries_; }
  [[nodiscard]] bool is_reported(const Finding& finding) const;
  [[nodiscard]] bool is_awaited(const Finding& finding) const;
  /// Those of the present run's look-ahead run.
  [[nodiscard]] std::vector<Finding> awaited() const;

  /// Returns its index.
  std::size_t synchronise(Finding finding, Time when);
  void await_those_after(Time time);

 private:
  Timeline& timeline_;
  std::function<bool(const Finding&)> is_silenced_;
  std::vector<Entry> entries_;
};

}  // namespace kernscope::core::emulator::debug
