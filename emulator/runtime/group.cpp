#include "emulator/runtime/group.hpp"

#include <algorithm>
#include <cstring>

#include "emulator/checks/race_detector.hpp"
#include "emulator/checks/race_screen.hpp"
#include "emulator/checks/sync_faults.hpp"
#include "emulator/runtime/shuffle.hpp"

namespace kernscope::emulator {
namespace {

/// How often a group's spinning work-items are resumed before the group gives up its thread.
constexpr unsigned kSpinRounds = 2;

/// The offsets of the parts of a group's memory, which starts with local memory.
struct Parts {
  explicit Parts(const LaunchState& launch) {
    const KernelLayout& layout = launch.layout;
    const std::uint64_t items = launch.group_size;
    const bool meets = std::ranges::count(layout.stops, StopKind::Collective, &StopPoint::kind) != 0;
    stops = aligned_size(launch.local_bytes);
    operands = stops + aligned_size(items * sizeof(std::uint32_t));
    saved = operands + (meets ? aligned_size(items * kCollectiveOperands * sizeof(std::uint64_t)) : 0);
    frames = saved + layout.saved_bytes;
    end = frames + std::max(layout.frame_bytes, layout.frame_stride * items);
  }

  std::uint64_t stops, operands, saved, frames, end;
};

}  // namespace

Group::Group(const LaunchState& launch, std::size_t number)
    : faults(launch),
      origins(launch),
      launch_(launch),
      number_(number),
      memory_(footprint(launch)),
      all_defined_(launch.layout.largest_access),
      local_cells_(launch.screen != nullptr
                       ? (launch.local_bytes >> launch.layout.local_granule_shift) * sizeof(std::uint64_t)
                       : 0) {
  std::ranges::fill(all_defined_.bytes(), std::byte{0xff});
  const Parts parts(launch);
  state_ = {.num_groups = launch.num_groups,
            .global_offset = launch.geometry.offset,
            .rank = launch.geometry.rank,
            .objects = launch.objects.data(),
            .arguments = launch.arguments.data(),
            .stop = &launch.control.stop,
            .local = memory_.data(),
            .frames = memory_.data() + parts.frames,
            .frame_stride = launch.layout.frame_stride,
            .saved = memory_.data() + parts.saved,
            .stops = reinterpret_cast<std::uint32_t*>(memory_.data() + parts.stops),
            .operands = reinterpret_cast<std::uint64_t*>(memory_.data() + parts.operands),
            .group = this,
            .all_defined = all_defined_.data(),
            .local_cells = local_cells_.as<std::uint64_t>()};
  if (launch.screen != nullptr) state_.launch_stamp = launch.screen->launch_stamp();
  state_.owner = state_.launch_stamp + 1 + number;
}

std::uint64_t Group::footprint(const LaunchState& launch) { return Parts(launch).end; }

void Group::start(std::uint64_t index) {
  index_ = index;
  state_.group_id = unflatten(index, launch_.num_groups);
  common_stop_ = kStartPoint;
  running_ = true;
  collectives_.reset();
  origins.reset();
  state_.local_stamp += 1 << kEpochShift;
  if (launch_.screen != nullptr) state_.global_stamp = launch_.screen->first_stamp(index);
  if (launch_.detector != nullptr) launch_.detector->start_group(*this);
  // Local memory starts as never-written zeros, whichever group had it before.
  if (launch_.local_bytes != 0) std::memset(state_.local, 0, launch_.local_bytes);
}

std::byte* Group::host_address(const Object& object, std::uint32_t item) const {
  if (object.space == Space::Local) return state_.local + object.host;
  if (object.space == Space::Private) return state_.frames + item * state_.frame_stride + object.host;
  return object.buffer != nullptr ? object.buffer->data.data() : nullptr;
}

std::byte* Group::defined_bits(const Object& object) const {
  if (!launch_.layout.uninit) return nullptr;
  if (object.space == Space::Local) return state_.local + object.defined;
  return object.buffer != nullptr ? object.buffer->defined_bits : nullptr;
}

bool Group::any_item_at(StopKind kind) const {
  if (common_stop_ != kMixedStops) return kind_of(common_stop_) == kind;
  return std::ranges::any_of(stops(), [&](std::uint32_t stop) { return kind_of(stop) == kind; });
}

void Group::pass_barrier() {
  const std::uint32_t flags = state_.barrier_flags;
  if ((flags & kFenceLocal) != 0) state_.local_stamp += 1 << kEpochShift;
  if ((flags & kFenceGlobal) != 0 && launch_.screen != nullptr)
    state_.global_stamp = launch_.screen->next_stamp(state_.global_stamp);
  if (launch_.detector != nullptr) {
    launch_.detector->barrier(*this, launch_.layout.stops[common_stop_].site, flags,
                              static_cast<Scope>(state_.barrier_scope));
  }
  collectives_.pass_barrier(*this);
}

void Group::resume(std::uint32_t item, std::uint32_t stop) {
  const auto width = static_cast<std::uint32_t>(launch_.local_size[0]);
  launch_.kernel.regions[stop](&state_, item / width, item / width + 1, item % width, item % width + 1);
}

void Group::find_common_stop() {
  const bool together = std::ranges::adjacent_find(stops(), std::not_equal_to()) == stops().end();
  common_stop_ = together ? stops().front() : kMixedStops;
}

void Group::resume_all() {
  if (!launch_.seed) {
    const Size3& size = launch_.local_size;
    common_stop_ = launch_.kernel.regions[common_stop_](&state_, 0, size[1] * size[2], 0, size[0]);
    return;
  }
  const Shuffle order(split_mix(split_mix(*launch_.seed, index_), common_stop_), launch_.group_size);
  for (std::uint32_t turn = 0; turn < launch_.group_size; ++turn) resume(order[turn], common_stop_);
  find_common_stop();
}

void Group::resume_spinners() {
  for (std::uint32_t item = 0; item < launch_.group_size; ++item) {
    if (kind_of(state_.stops[item]) == StopKind::Spin) resume(item, state_.stops[item]);
  }
  find_common_stop();
}

Group::Status Group::finish() {
  if (launch_.detector != nullptr) launch_.detector->end_group(*this);
  running_ = false;
  return Status::Finished;
}

Group::Status Group::run() {
  state_.spin_budget = kSpinBudget;
  for (unsigned spin_rounds = 0;;) {
    if (common_stop_ == kReturnPoint) {
      collectives_.check_all_awaited(*this);
      return finish();
    }
    if (any_item_at(StopKind::Cancelled) || launch_.is_race_suspected()) return Status::Cancelled;
    if (any_item_at(StopKind::Trap)) {
      report_traps(*this);
      return finish();
    }
    if (any_item_at(StopKind::Spin)) {
      if (++spin_rounds > kSpinRounds) return Status::Waiting;
      resume_spinners();
    } else if (common_stop_ == kMixedStops) {
      report_divergence(*this);
      return finish();
    } else {
      if (kind_of(common_stop_) == StopKind::Barrier) pass_barrier();
      if (kind_of(common_stop_) == StopKind::Collective)
        collectives_.perform(*this, launch_.layout.stops[common_stop_]);
      resume_all();
    }
  }
}

const Object* calls::find_object(const GroupState* state, std::uint64_t address) noexcept {
  return &state->group->launch().find_object(address);
}

}  // namespace kernscope::emulator
