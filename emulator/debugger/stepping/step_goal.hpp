#pragma once

#include "emulator/debugger/replay/stepped_group.hpp"

namespace kernscope::core::emulator::debug {

/// Where a work-item's step, next, finish, until or barrier ends.
class StepGoal {
 public:
  /// The move starts from where that work-item stands. Its line has been resolved.
  StepGoal(Move move, const SteppedGroup& group, std::uint32_t item);

  /// Whether the work-item stands at such a place.
  [[nodiscard]] bool accepts(const SteppedGroup& group, std::uint32_t item) const;
  /// Going forwards: whether the move is over before this action. If the focus finishes in a group's step,
  /// another work-item takes over.
  bool is_reached(const Action& action);
  [[nodiscard]] std::uint32_t item() const { return item_; }

 private:
  [[nodiscard]] bool has_moved() const;
  bool is_reached_by_group(const Action& action);

  Move move_;
  const SteppedGroup& group_;  ///< Not for going backwards, which may replace it.
  std::uint32_t item_;
  std::uint64_t steps_;
  std::uint32_t stop_;
  std::size_t depth_ = 0;
  unsigned line_ = 0;
};

}  // namespace kernscope::core::emulator::debug
