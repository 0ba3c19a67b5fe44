#include "emulator/debugger/replay/search.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// Each look further back covers this many times the groups of the last.
constexpr std::uint64_t kWidening = 16;

class Hunter final : public Watcher {
 public:
  Hunter(const Timeline& timeline, const Quarry& quarry, bool takes_first)
      : timeline_(timeline), quarry_(quarry), takes_first_(takes_first) {}

  bool wants_touches() override { return quarry_.wants_touches && quarry_.wants_touches(); }
  std::uint64_t first_of_interest(GroupRange groups) override { return quarry_.first_of_interest(groups); }

  bool allows_whole_round() override { return false; }

  bool before(const Action& action) override {
    if (!quarry_.before || action.group == nullptr || !concerns(action)) return false;
    return take(quarry_.before(action), action, timeline_.now());
  }

  bool after(const Action& action, const Effects& effects) override {
    if (!concerns(action)) return false;
    has_seen_start |= quarry_.group && action.kind == Action::Kind::Start;
    return quarry_.after && take(quarry_.after(action, effects), action, effects.before);
  }

  std::optional<Position> position;
  bool has_seen_start = false;

 private:
  [[nodiscard]] bool concerns(const Action& action) const {
    return quarry_.group.value_or(action.index) == action.index;
  }

  bool take(std::optional<std::uint32_t> item, const Action& action, Time time) {
    if (item) position = {time, WorkItem{action.index, *item}};
    return item && takes_first_;
  }

  const Timeline& timeline_;
  const Quarry& quarry_;
  bool takes_first_;
};

}  // namespace

Quarry Quarry::in_group(std::uint64_t group) {
  return {.first_of_interest = [group](GroupRange groups) { return groups.first_of(group); }, .group = group};
}

Found find_first(Timeline& timeline, const Quarry& quarry, RunId run) {
  timeline.travel({run});
  Hunter hunter(timeline, quarry, true);
  const Timeline::Ending ending = timeline.run(hunter, Time{timeline.run_after(run)});
  return {hunter.position, ending};
}

Found find_last(Timeline& timeline, const Quarry& quarry) {
  Hunter hunter(timeline, quarry, false);
  std::uint64_t width = 1;
  for (Time end = timeline.now(); end != Time{} && !hunter.position && !hunter.has_seen_start;) {
    const RunId run = end == Time{end.run} ? timeline.run_before(end.run) : end.run;
    const std::uint64_t groups = run == end.run ? end.epoch : volume(timeline.launches()[run.launch].groups);
    const Time start = std::max(timeline.restart_before(end), Time{run, groups - std::min(groups, width)});
    width = std::min(width, UINT64_MAX / kWidening) * kWidening;
    timeline.travel(start);
    // Groups that were under way together make one epoch, which may begin earlier.
    const Time reached = timeline.now();
    Timeline::Ending ending = Timeline::Ending::Deadlocked;
    while (ending == Timeline::Ending::Deadlocked) ending = timeline.run(hunter, end);
    if (ending == Timeline::Ending::Interrupted) return {std::nullopt, ending};
    end = std::min(end, reached);
  }
  return {hunter.position};
}

}  // namespace kernscope::core::emulator::debug
