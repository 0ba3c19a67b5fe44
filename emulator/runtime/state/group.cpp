#include "emulator/runtime/state/group.hpp"

#include <algorithm>
#include <cstring>

#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kTicksPerReading = 64;
constexpr std::uint32_t kItemsTimedTogether = 16;

/// The offsets of the parts of a group's memory, which starts with local memory.
struct Parts {
  explicit Parts(const LaunchState& launch) {
    const KernelLayout& layout = launch.layout;
    const std::uint64_t items = launch.group_size;
    const bool has_collectives = has_any<at::GroupCollective>(layout.suspensions);
    points = aligned_size(launch.local_bytes);
    const std::uint64_t row_bytes = row_length(items) * sizeof(std::uint32_t);
    clock = points + aligned_size(row_bytes);
    words = clock + kObjectAlignment;
    operands = words + aligned_size(layout.warp_rows * row_bytes);
    saved =
        operands + (has_collectives ? aligned_size(items * kCollectiveOperands * sizeof(std::uint64_t)) : 0);
    frames = saved + aligned_size(layout.saved_bytes * row_length(items));
    end = frames + std::max(layout.frame_bytes, layout.frame_stride * items);
  }

  std::uint64_t points, clock, words, operands, saved, frames, end;
};

}  // namespace

Group::Group(const LaunchState& launch, std::size_t number)
    : faults(launch), counters(launch), launch_(launch), number_(number), memory_(footprint(launch)) {
  const Parts parts(launch);
  state_ = {.local_size = launch.local_size,
            .row_length = row_length(launch.group_size),
            .num_groups = launch.num_groups,
            .global_offset = launch.geometry.offset,
            .rank = launch.geometry.rank,
            .shared_bytes = launch.shared_bytes,
            .objects = launch.objects.data(),
            .counters = counters.hosts(),
            .arguments = launch.arguments.data(),
            .cancel = &launch.control.cancel,
            .local = memory_.data(),
            .frames = memory_.data() + parts.frames,
            .frame_stride = launch.layout.frame_stride,
            .saved = memory_.data() + parts.saved,
            .points = reinterpret_cast<std::uint32_t*>(memory_.data() + parts.points),
            .operands = reinterpret_cast<std::uint64_t*>(memory_.data() + parts.operands),
            .warp_words = reinterpret_cast<std::uint32_t*>(memory_.data() + parts.words),
            .group = this,
            .failure = &failure_};
  clock_ = reinterpret_cast<std::uint64_t*>(memory_.data() + parts.clock);
  std::fill(state_.points + launch.group_size, state_.points + row_length(launch.group_size), kReturnPoint);
}

std::uint64_t Group::footprint(const LaunchState& launch) { return Parts(launch).end; }

void Group::begin(std::uint64_t index) {
  index_ = index;
  state_.group_id = unflatten(index, launch_.num_groups);
  common_point_ = kStartPoint;
  running_ = true;
  *clock_ = 0;
  state_.has_waited = 0;
  // Local memory starts as never-written zeros, whichever group had it before.
  if (launch_.local_bytes != 0)
    std::memset(state_.local, launch_.layout.never_written_byte, launch_.local_bytes);
  if (const Object* reserved = launch_.reserved_shared; reserved != nullptr && launch_.layout.uninit)
    std::memset(defined_bits(*reserved), 0xff, reserved->size);
}

std::byte* Group::host_address(const Object& object, std::uint32_t item) const {
  if (object.space == Space::Local) return state_.local + object.host.arena_offset();
  if (object.space == Space::Private)
    return state_.frames + item * state_.frame_stride + object.host.arena_offset();
  return object.host.pointer();
}

std::byte* Group::defined_bits(const Object& object, std::uint32_t item) const {
  if (!launch_.layout.uninit) return nullptr;
  if (object.space == Space::Private)
    return state_.frames + item * state_.frame_stride + object.defined.arena_offset();
  if (object.space == Space::Local) return state_.local + object.defined.arena_offset();
  return object.buffer != nullptr ? object.buffer->object.defined.pointer() : nullptr;
}

std::uint64_t Group::read_clock() { return *clock_ += kTicksPerReading; }

std::uint32_t Group::enter(Region region, std::uint32_t first_row, std::uint32_t end_row,
                           std::uint32_t first_x, std::uint32_t end_x) {
  invariant(region != nullptr, "a work-item is resumed only where it has code");
  const std::uint32_t point = region(&state_, first_row, end_row, first_x, end_x);
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  return point;
}

std::uint32_t Group::run_quick_code(std::uint32_t point, const RegionCode& code, std::uint32_t row,
                                    std::uint32_t first_x, std::uint32_t end_x) {
  if (!code.is_settled() && !launch_.ran_unsettled_code) launch_.ran_unsettled_code = true;
  end_x = std::min<std::uint32_t>(end_x, round_up(first_x + 1, code.may_run_long ? 1 : kItemsTimedTogether));
  const Stopwatch clock;
  enter(code.scalar, row, row + 1, first_x, end_x);
  launch_.kernel.charge(point, clock.seconds(), launch_.demand());
  return end_x;
}

void Group::run_row(std::uint32_t point, std::uint32_t row, std::uint32_t first_x, std::uint32_t end_x) {
  while (first_x < end_x) {
    const RegionCode& code = launch_.kernel.code(point);
    const std::uint32_t lanes = code.lanes;
    const std::uint32_t scalar_until = lanes == 1 ? end_x : std::min((first_x + lanes) & -lanes, end_x);
    if (lanes > 1 && scalar_until - first_x == lanes) {
      enter(code.wide, row, row + 1, first_x, end_x & -lanes);
      first_x = end_x & -lanes;
    } else if (code.is_optimised) {
      enter(code.scalar, row, row + 1, first_x, scalar_until);
      first_x = scalar_until;
    } else if (code.scalar == nullptr || (launch_.wants_settled_code && !code.is_settled())) {
      launch_.kernel.provide(point, launch_.demand());
    } else {
      first_x = run_quick_code(point, code, row, first_x, scalar_until);
    }
  }
}

void Group::resume(std::uint32_t first_item, std::uint32_t end_item, std::uint32_t point) {
  const auto width = static_cast<std::uint32_t>(launch_.local_size[0]);
  std::uint32_t row = first_item / width;
  for (std::uint32_t item = first_item; item < end_item; item = ++row * width)
    run_row(point, row, item - row * width, std::min(end_item - row * width, width));
}

void Group::resume_lanes(std::uint32_t first_item, std::uint32_t lanes, std::uint32_t point) {
  if (launch_.is_reordered()) {
    for (std::uint32_t turn = 0; turn < kWarpSize; ++turn) {
      const std::uint32_t lane = launch_.reordered(turn, kWarpSize, {index_, point});
      if ((lanes >> lane & 1) != 0) resume(first_item + lane, first_item + lane + 1, point);
    }
    return;
  }
  for (std::uint64_t rest = lanes; rest != 0;) {
    const int first = std::countr_zero(rest);
    const int end = first + std::countr_one(rest >> first);
    resume(first_item + first, first_item + end, point);
    rest = rest >> end << end;
  }
}

void Group::find_common_point() {
  const bool together =
      std::memcmp(state_.points, state_.points + 1, points().size_bytes() - sizeof(std::uint32_t)) == 0;
  common_point_ = together ? points().front() : kMixedPoints;
}

void Group::resume_all() {
  invariant(is_together(), "a group is resumed as a whole only from one point");
  const Size3& size = launch_.local_size;
  const RegionCode& code = launch_.kernel.code(common_point_);
  if (launch_.is_reordered()) {
    for (std::uint32_t turn = 0; turn < launch_.group_size; ++turn) {
      const std::uint32_t item = launch_.reordered(turn, launch_.group_size, {index_, common_point_});
      resume(item, item + 1, common_point_);
    }
  } else if (!code.is_settled() || (size[0] & (code.lanes - 1)) != 0) {
    resume(0, launch_.group_size, common_point_);
  } else {
    common_point_ = enter(code.lanes > 1 ? code.wide : code.scalar, 0, size[1] * size[2], 0, size[0]);
    return;
  }
  find_common_point();
}

}  // namespace kernscope::core::emulator
