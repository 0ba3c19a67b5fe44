#include "emulator/debugger/stepping/step_goal.hpp"

namespace kernscope::core::emulator::debug {

StepGoal::StepGoal(Move move, const SteppedGroup& group, std::uint32_t item)
    : move_(std::move(move)),
      group_(group),
      item_(item),
      steps_(group.steps_of(item)),
      stop_(group.point_of(item)) {
  const std::vector<StackFrame> frames = group.frames_of(item);
  if (move_.frame >= frames.size()) return;
  depth_ = frames.size() - move_.frame;
  line_ = frames[move_.frame].source->where.line;
}

bool StepGoal::accepts(const SteppedGroup& group, std::uint32_t item) const {
  if (move_.motion == Motion::Barrier) return group.state_of(item) == ItemState::AtBarrier;
  if (group.state_of(item) != ItemState::Ready) return false;
  const Arrival arrival = group.arrival_of(item);
  if (move_.motion == Motion::Step) return arrival != Arrival::WithinLine;
  const std::vector<StackFrame> frames = group.frames_of(item);
  if (frames.size() < depth_) return move_.motion == Motion::Finish || arrival != Arrival::WithinLine;
  if (move_.motion == Motion::Finish || arrival != Arrival::NewLine || frames.empty()) return false;
  const SourceLocation& where = frames.front().source->where;
  if (move_.line) return where.line == move_.line->line && where.file == move_.line->file;
  return frames.size() == depth_ && (move_.motion == Motion::Next || where.line > line_);
}

bool StepGoal::has_moved() const {
  return group_.steps_of(item_) != steps_ || group_.point_of(item_) != stop_;
}

bool StepGoal::is_reached_by_group(const Action& action) {
  if (action.group != &group_) return false;
  const bool has_ended = group_.is_over(item_);
  if (action.kind == Action::Kind::Turn) {
    std::uint32_t item = 0;
    while (item < group_.size() && group_.is_over(item)) ++item;
    if (item == group_.size()) return true;
    if (move_.motion != Motion::Barrier || !has_moved()) return false;
    if (has_ended) item_ = item;
    return accepts(group_, item_);
  }
  if (action.kind != Action::Kind::Run || !action.starts_round || move_.motion == Motion::Barrier)
    return false;
  const std::uint32_t first = action.items.front();
  if (!has_ended)
    return has_moved() && group_.point_of(first) == group_.point_of(item_) && accepts(group_, item_);
  if (!accepts(group_, first)) return false;
  item_ = first;
  return true;
}

bool StepGoal::is_reached(const Action& action) {
  if (move_.whole_group) return is_reached_by_group(action);
  return has_moved() && (group_.is_over(item_) || accepts(group_, item_));
}

}  // namespace kernscope::core::emulator::debug
