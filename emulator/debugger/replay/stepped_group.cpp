#include "emulator/debugger/replay/stepped_group.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/runtime/sync/warp_collectives.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// Turns in which no spinner leaves its loop, before other groups get theirs.
constexpr unsigned kIdleTurns = 8;
/// Times that a stepped work-item goes round a waiting loop before the others move.
constexpr unsigned kLoneSpins = 64;

}  // namespace

Arrival arrival_at(const KernelLayout& layout, std::uint32_t point) {
  const auto* statement = layout.suspensions[point].as<at::Statement>();
  return statement != nullptr ? statement->arrival : Arrival::WithinLine;
}

SteppedGroup::SteppedGroup(const LaunchState& launch, Records& records)
    : layout_(launch.layout), records_(records), group_(launch, 0), items_(launch.group_size) {
  group_.observer = this;
}

void SteppedGroup::start(std::uint64_t index) {
  group_.faults.clear();
  group_.output.clear();
  group_.start(index);
  for (std::uint32_t item = 0; item < size(); ++item) {
    items_[item].steps = 0;
    items_[item].last_point = kStartPoint;
    items_[item].levels.clear();
    // Arrays too, which can be seen before their declarations clear them.
    std::memset(homes_of(item, 0), 0, layout_.frame_bytes);
  }
  round_.clear();
  done_in_round_ = spinners_ = 0;
  stuck_warps_ = idle_turns_ = lone_spins_ = 0;
  is_parked = false;
  group_.state().spin_budget = 1;
  group_.resume_all();
}

bool SteppedGroup::waits_in_warp(std::uint32_t item) const {
  const Suspension& suspension = layout_.suspensions[point_of(item)];
  return suspension.is_for_sub_group || suspension.is<at::WarpCollective>();
}

ItemState SteppedGroup::state_of(std::uint32_t item) const {
  const Suspension& suspension = group_.suspension_of(item);
  if (suspension.is<at::Return>()) return ItemState::Finished;
  if (suspension.is<at::Trap>()) return ItemState::Trapped;
  if (suspension.is<at::Spin>()) return ItemState::Spinning;
  if (suspension.is<at::Statement>()) return ItemState::Ready;
  return suspension.is_barrier() ? ItemState::AtBarrier : ItemState::AtCollective;
}

std::optional<std::uint32_t> SteppedGroup::hindmost(std::uint32_t first, std::uint32_t end) const {
  std::optional<std::uint32_t> found;
  std::uint32_t lowest = UINT32_MAX;
  for (std::uint32_t item = first; item < std::min(end, size()); ++item) {
    if (point_of(item) >= lowest || !group_.suspension_of(item).is<at::Statement>()) continue;
    lowest = point_of(item);
    found = item;
  }
  return found;
}

bool SteppedGroup::may_synchronise(std::uint32_t warp) const {
  const std::uint32_t first = warp * kWarpSize;
  if ((stuck_warps_ >> warp & 1) != 0 || hindmost(first, first + kWarpSize)) return false;
  for (std::uint32_t item = first; item < std::min(first + kWarpSize, size()); ++item) {
    if (waits_in_warp(item)) return true;
  }
  return false;
}

Action SteppedGroup::next() {
  if (done_in_round_ == round_.size()) {
    std::uint32_t warps = 0;
    for (std::uint32_t warp = 0; layout_.warp_rows != 0 && warp < group_.warp_count(); ++warp)
      warps |= (may_synchronise(warp) ? 1U : 0U) << warp;
    if (warps != 0)
      return {.kind = Action::Kind::Synchronise, .index = group_.index(), .group = this, .warps = warps};
    const auto first = hindmost(0, size());
    if (!first) return {Action::Kind::Turn, group_.index(), this};
    round_.clear();
    done_in_round_ = 0;
    for (std::uint32_t item = *first; item < size(); ++item) {
      if (point_of(item) == point_of(*first)) round_.push_back(item);
    }
  }
  return {Action::Kind::Run, group_.index(), this, std::span(round_).subspan(done_in_round_),
          done_in_round_ == 0};
}

Action SteppedGroup::alone(std::uint32_t item) {
  chosen_ = item;
  return {Action::Kind::Run, group_.index(), this, {&chosen_, 1}, true, true};
}

Action SteppedGroup::next_for(std::uint32_t item) {
  // Those that are being let out of a waiting loop may hold what it waits for.
  if (done_in_round_ < round_.size() && state_of(round_[done_in_round_]) == ItemState::Spinning)
    return next();
  const ItemState state = state_of(item);
  if (state == ItemState::Ready || (state == ItemState::Spinning && lone_spins_ < kLoneSpins))
    return alone(item);
  if (!waits_in_warp(item)) return next();
  const std::uint32_t warp = item / kWarpSize;
  if (const auto lane = hindmost(warp * kWarpSize, (warp + 1) * kWarpSize)) return alone(*lane);
  if (!may_synchronise(warp)) return next();
  return {.kind = Action::Kind::Synchronise, .index = group_.index(), .group = this, .warps = 1U << warp};
}

void SteppedGroup::run(const Action& action) {
  const std::uint32_t item = action.items.front();
  const std::uint32_t point = point_of(item);
  if (action.is_alone && state_of(item) == ItemState::Spinning) ++lone_spins_;
  done_in_round_ = action.is_alone ? round_.size() : done_in_round_ + action.count;
  const std::span<const std::uint32_t> items = action.items.first(action.count);
  for (const std::uint32_t each : items) {
    stuck_warps_ &= ~(1U << (each / kWarpSize % 32));
    ++items_[each].steps;
    items_[each].last_point = point;
  }
  group_.state().spin_budget = 1;  // Each time round a waiting loop is a step.
  for (std::size_t first = 0, last = 0; first < items.size(); first = ++last) {
    while (last + 1 < items.size() && items[last + 1] == items[last] + 1) ++last;
    group_.resume(items[first], items[last] + 1, point);
  }
}

SteppedGroup::Result SteppedGroup::synchronise(std::uint32_t warps) {
  done_in_round_ = round_.size();
  for_each_lane(warps, [&](std::uint32_t index) {
    const Warp warp = group_.warp(index);
    const std::uint32_t released = run_warp_collectives(group_, warp);
    if (released == 0) stuck_warps_ |= 1U << index;
    warp.for_each_converged(released, [&](std::uint32_t point, std::uint32_t converged) {
      group_.resume_lanes(warp.first_item, converged, point);
    });
  });
  return Result::Idled;
}

SteppedGroup::Result SteppedGroup::take_turn() {
  lone_spins_ = stuck_warps_ = 0;
  group_.find_common_point();
  const GroupScheduler::Turn turn = group_.take_turn();
  if (turn != GroupScheduler::Turn::Moved && turn != GroupScheduler::Turn::Spinning) return Result::Finished;
  round_.clear();
  done_in_round_ = 0;
  // A waiting loop may have barriers in it.
  if (turn == GroupScheduler::Turn::Moved) return idle_turns_ == 0 ? Result::Moved : Result::Idled;
  for (std::uint32_t item = 0; item < size(); ++item) {
    if (state_of(item) == ItemState::Spinning) round_.push_back(item);
  }
  if (std::exchange(spinners_, round_.size()) != round_.size()) {
    idle_turns_ = 0;
    return Result::Moved;
  }
  return ++idle_turns_ % kIdleTurns == 0 ? Result::Parks : Result::Idled;
}

SteppedGroup::Result SteppedGroup::perform(const Action& action) {
  if (action.kind == Action::Kind::Turn) return take_turn();
  if (action.kind == Action::Kind::Synchronise) return synchronise(action.warps);
  run(action);
  return Result::Idled;
}

std::vector<StackFrame> SteppedGroup::frames_of(std::uint32_t item) const {
  const SteppingLayout& stepping = *layout_.stepping;
  const std::uint32_t point = point_of(item) == kReturnPoint ? last_point_of(item) : point_of(item);
  std::vector<StackFrame> frames;
  const auto add = [&](const SourceFrames& more, std::uint32_t level) {
    for (const SourceFrame& frame : more) frames.push_back({&frame, level});
  };
  if (point < stepping.frames.size()) add(stepping.frames[point], 0);
  const std::vector<SavedLevel>& levels = items_[item].levels;
  for (std::uint32_t level = levels.size(); level > 0; --level) {
    const SteppingLayout::RecursiveCall& call = stepping.recursive_calls[levels[level - 1].call];
    frames.resize(frames.size() - std::min(call.outer_frames, frames.size()));
    add(call.frames, level);
  }
  return frames;
}

std::byte* SteppedGroup::homes_of(std::uint32_t item, std::uint32_t level) {
  if (level != 0) return items_[item].levels.at(level - 1).homes.data();
  return group_.state().frames + item * layout_.frame_stride;
}

void SteppedGroup::observe(std::uint32_t item, std::uint32_t site, const Bytespan& bytes, bool wrote) {
  if (records_.wants_touches)
    records_.touches.push_back({item, site, bytes.object->address + bytes.offset, bytes.size, wrote});
}

void SteppedGroup::descend(std::uint32_t item, std::uint32_t call) {
  const std::byte* homes = homes_of(item, 0);
  items_[item].levels.push_back({call, Bytes(homes, homes + layout_.stepping->home_bytes)});
}

void SteppedGroup::ascend(std::uint32_t item) {
  std::ranges::copy(items_[item].levels.back().homes, homes_of(item, 0));
  items_[item].levels.pop_back();
}

}  // namespace kernscope::core::emulator::debug
