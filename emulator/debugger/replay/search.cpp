#include "emulator/debugger/replay/search.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// Each look further back covers this many times the groups of the last.
constexpr std::uint64_t kWidening = 16;

class Searcher final : public Watcher {
 public:
  Searcher(const Timeline& timeline, const Query& query, bool takes_first)
      : timeline_(timeline), query_(query), takes_first_(takes_first) {}

  bool wants_touches() override { return query_.wants_touches && query_.wants_touches(); }
  std::uint64_t first_of_interest(GroupRange groups) override { return query_.first_of_interest(groups); }

  bool allows_whole_round() override { return false; }

  bool before(const Action& action) override {
    if (!query_.before || action.group == nullptr || !concerns(action)) return false;
    return take(query_.before(action), action, timeline_.now());
  }

  bool after(const Action& action, const Effects& effects) override {
    if (!concerns(action)) return false;
    has_seen_start |= query_.group && action.kind == Action::Kind::Start;
    return query_.after && take(query_.after(action, effects), action, effects.before);
  }

  std::optional<Position> position;
  bool has_seen_start = false;

 private:
  [[nodiscard]] bool concerns(const Action& action) const {
    return query_.group.value_or(action.index) == action.index;
  }

  bool take(std::optional<std::uint32_t> item, const Action& action, Time time) {
    if (item) position = {time, WorkItem{action.index, *item}};
    return item && takes_first_;
  }

  const Timeline& timeline_;
  const Query& query_;
  bool takes_first_;
};

}  // namespace

Query Query::in_group(std::uint64_t group) {
  return {.first_of_interest = [group](GroupRange groups) { return groups.first_of(group); }, .group = group};
}

Found find_first(Timeline& timeline, const Query& query, RunId run) {
  timeline.travel({run});
  Searcher searcher(timeline, query, true);
  const Timeline::Ending ending = timeline.run(searcher, Time{timeline.run_after(run)});
  return {searcher.position, ending};
}

Found find_last(Timeline& timeline, const Query& query) {
  Searcher searcher(timeline, query, false);
  std::uint64_t width = 1;
  for (Time end = timeline.now(); end != Time{} && !searcher.position && !searcher.has_seen_start;) {
    const RunId run = end == Time{end.run} ? timeline.run_before(end.run) : end.run;
    const std::uint64_t groups =
        run == end.run ? end.segment : volume(timeline.launches()[run.launch].groups);
    const Time start = std::max(timeline.restart_before(end), Time{run, groups - std::min(groups, width)});
    width = std::min(width, UINT64_MAX / kWidening) * kWidening;
    timeline.travel(start);
    // Groups that were under way together make one segment, which may begin earlier.
    const Time reached = timeline.now();
    Timeline::Ending ending = Timeline::Ending::Deadlocked;
    while (ending == Timeline::Ending::Deadlocked) ending = timeline.run(searcher, end);
    if (ending == Timeline::Ending::Interrupted) return {std::nullopt, ending};
    end = std::min(end, reached);
  }
  return {searcher.position};
}

}  // namespace kernscope::core::emulator::debug
