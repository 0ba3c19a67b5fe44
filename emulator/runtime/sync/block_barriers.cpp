#include "emulator/runtime/sync/block_barriers.hpp"

#include <fmt/format.h>

#include <optional>

#include "emulator/runtime/faults/sync_faults.hpp"
#include "emulator/runtime/sync/group_scheduler.hpp"

namespace kernscope::core::emulator {
namespace {

/// What a thread asks of a barrier.
struct Request {
  std::uint32_t number = 0;
  std::uint32_t threads = 0;
  bool waits = true;

  bool operator==(const Request&) const = default;
};

std::optional<Request> request_of(const Suspension& suspension, const Warp& warp, std::uint32_t lane) {
  if (suspension.is<at::Barrier>()) return Request{};
  const auto* named = suspension.as<at::NamedBarrier>();
  if (named == nullptr) return std::nullopt;
  return Request{warp.words.row(kMaskRow)[lane], warp.words.input(0)[lane], named->waits};
}

bool is_aligned(const Suspension& suspension) {
  if (const auto* named = suspension.as<at::NamedBarrier>()) return named->is_aligned;
  return suspension.is<at::Barrier>() && suspension.as<at::Barrier>()->is_aligned;
}

bool counts_votes(const Suspension& suspension) {
  return suspension.is<at::NamedBarrier>() && suspension.as<at::NamedBarrier>()->counts_votes;
}

/// Nothing until all the warp's threads that have not exited ask the same.
std::optional<Request> common_request(const Group& group, const Warp& warp) {
  std::optional<Request> common;
  bool agreed = true;
  warp.for_each_converged(warp.live_lanes(), [&](std::uint32_t point, std::uint32_t converged) {
    const Suspension& suspension = group.launch().layout.suspensions[point];
    for_each_lane(suspension.is<at::NamedBarrier>() ? converged : converged & -converged,
                  [&](std::uint32_t lane) {
                    const auto request = request_of(suspension, warp, lane);
                    agreed &= request && request == common.value_or(*request);
                    common = request;
                  });
  });
  return agreed ? common : std::nullopt;
}

/// Calls `visit(warp, lane, suspension)` for each thread of these warps that has not exited.
template <class Visit>
void for_each_thread(const Group& group, std::uint32_t warps, const Visit& visit) {
  for_each_lane(warps, [&](std::uint32_t index) {
    const Warp warp = group.warp(index);
    for_each_lane(warp.live_lanes(), [&](std::uint32_t lane) {
      visit(warp, lane, group.launch().layout.suspensions[warp.points[lane]]);
    });
  });
}

std::uint32_t live_warps(const Group& group) {
  std::uint32_t warps = 0;
  for (std::uint32_t index = 0; index < group.warp_count(); ++index)
    warps |= (group.warp(index).live_lanes() != 0 ? 1U : 0U) << index;
  return warps;
}

/// Whether threads wait at two different __syncthreads, which are aligned, uncounted and number 0.
bool is_divided(const Group& group, std::uint32_t warps) {
  std::optional<std::uint32_t> place;
  bool divided = false;
  for_each_lane(warps, [&](std::uint32_t index) {
    const Warp warp = group.warp(index);
    warp.for_each_converged(warp.live_lanes(), [&](std::uint32_t point, std::uint32_t converged) {
      const Suspension& suspension = group.launch().layout.suspensions[point];
      if (!is_aligned(suspension) || request_of(suspension, warp, std::countr_zero(converged)) != Request{})
        return;
      divided |= point != place.value_or(point);
      place = point;
    });
  });
  return divided;
}

void count_votes(const Group& group, std::uint32_t warps) {
  std::uint32_t votes = 0;
  std::uint32_t voters = 0;
  OriginHandle origin = 0;
  for_each_thread(group, warps, [&](const Warp& warp, std::uint32_t lane, const Suspension& suspension) {
    if (!counts_votes(suspension)) return;
    votes += warp.words.input(1)[lane];
    ++voters;
    if (warp.words.tracks_definedness() && warp.words.unwritten_input(1)[lane] != 0)
      origin = std::max({origin, kUnknownOrigin, warp.words.row(kInputOriginRow)[lane]});
  });
  for_each_thread(group, warps, [&](const Warp& warp, std::uint32_t lane, const Suspension& suspension) {
    if (!counts_votes(suspension)) return;
    warp.words.output(0)[lane] = votes;
    warp.words.output(1)[lane] = voters;
    warp.words.unwritten_output(0)[lane] = origin != 0 ? UINT32_MAX : 0;
    warp.words.unwritten_output(1)[lane] = 0;
    warp.words.row(kOutputOriginRow)[lane] = origin;
  });
}

/// Empty if nothing is wrong with it. `expected` is in warps, and 0 if the request is the barrier's first.
std::string fault_in(const Request& request, std::uint32_t warps, std::uint32_t expected) {
  if (request.number >= BlockBarriers::kCount)
    return fmt::format("uses barrier {}, but a block has only 0 to {}", request.number,
                       BlockBarriers::kCount - 1);
  if (request.threads % kWarpSize != 0)
    return fmt::format("waits for {} threads, which is not a multiple of the warp size", request.threads);
  if (expected == 0 || expected == warps) return "";
  return fmt::format("counts {} threads at barrier {}, but others that arrived there count {}",
                     warps * kWarpSize, request.number, expected * kWarpSize);
}

}  // namespace

bool BlockBarriers::complete(GroupScheduler& group, std::uint32_t number, std::span<std::uint32_t> released) {
  const Barrier barrier = std::exchange(barriers_[number], {});
  waiting_ &= ~barrier.waiting;
  if (is_divided(group, barrier.waiting)) {
    report_divergence(group);
    return false;
  }
  if (group.launch().layout.warp_rows > output_row(1)) count_votes(group, barrier.waiting);
  for_each_lane(barrier.waiting,
                [&](std::uint32_t index) { released[index] = group.warp(index).live_lanes(); });
  const bool all_waited = barrier.waiting == live_warps(group) && barrier.expected == group.warp_count() &&
                          barrier.arrived == static_cast<std::uint32_t>(std::popcount(barrier.waiting));
  if (all_waited) {
    const Warp warp = group.warp(std::countr_zero(barrier.waiting));
    group.pass_barrier(warp.points[std::countr_zero(warp.live_lanes())], kFenceLocal | kFenceGlobal,
                       Scope::Group);
  } else {
    group.races->depart(number, barrier.waiting);
  }
  return true;
}

bool BlockBarriers::arrive(GroupScheduler& group, std::uint32_t index, std::span<std::uint32_t> released) {
  const Warp warp = group.warp(index);
  const auto request = common_request(group, warp);
  if (!request) return true;
  Barrier& barrier = barriers_[request->number % kCount];
  const std::uint32_t warps = request->threads != 0 ? request->threads / kWarpSize : group.warp_count();
  if (const std::string fault = fault_in(*request, warps, barrier.expected); !fault.empty()) {
    for_each_thread(group, 1U << index, [&](const Warp&, std::uint32_t lane, const Suspension& suspension) {
      group.report(FindingKind::BarrierDivergence, suspension.site, warp.first_item + lane,
                   [&] { return Description{fault}; });
    });
    return false;
  }
  barrier.expected = warps;
  if (request->waits) {
    barrier.waiting |= 1U << index;
    waiting_ |= 1U << index;
  } else {
    released[index] = warp.live_lanes();
    group.races->arrive(request->number, index);
  }
  return ++barrier.arrived < barrier.expected || complete(group, request->number, released);
}

bool BlockBarriers::pass(GroupScheduler& group, std::span<std::uint32_t> released) {
  const std::uint32_t counted = waiting_;
  for (std::uint32_t index = 0; index < group.warp_count(); ++index) {
    if ((counted >> index & 1) == 0 && !arrive(group, index, released)) return false;
  }
  // Warps that have exited count as arrived at a barrier for the whole block.
  const auto live = static_cast<std::uint32_t>(std::popcount(live_warps(group)));
  for (std::uint32_t number = 0; number < kCount; ++number) {
    const Barrier& barrier = barriers_[number];
    const bool is_due = barrier.waiting != 0 && barrier.expected == group.warp_count() &&
                        static_cast<std::uint32_t>(std::popcount(barrier.waiting)) == live;
    if (is_due && !complete(group, number, released)) return false;
  }
  return true;
}

}  // namespace kernscope::core::emulator
