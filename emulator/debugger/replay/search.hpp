#pragma once

#include "emulator/debugger/replay/timeline.hpp"

// Finds moments in the timeline by replay, unseen by the user.
namespace kernscope::core::emulator::debug {

/// A moment, and the work-item that it is about.
struct Position {
  Time time;
  std::optional<WorkItem> focus;

  bool operator==(const Position&) const = default;
};

/// Something that a work-item does. A test that is left out never holds.
struct Query {
  std::function<std::uint64_t(GroupRange)> first_of_interest;
  std::function<bool()> wants_touches;
  std::function<std::optional<std::uint32_t>(const Action&)> before;
  std::function<std::optional<std::uint32_t>(const Action&, const Effects&)> after;
  /// Set by `in_group`. Searching backwards ends at its start.
  std::optional<std::uint64_t> group;

  static Query in_group(std::uint64_t group);
};

struct Found {
  std::optional<Position> position;  ///< Just before the action.
  Timeline::Ending ending = Timeline::Ending::Reached;
};

// These leave the timeline at any moment.
Found find_first(Timeline& timeline, const Query& query, RunId run);
/// Before the present.
Found find_last(Timeline& timeline, const Query& query);

}  // namespace kernscope::core::emulator::debug
