// Lanes are scheduled independently. A meeting takes place once every lane of its mask that has not exited
// waits at one of the same kind with the same mask, on any line.

#include "emulator/runtime/sync/warp_meetings.hpp"

#include "emulator/runtime/faults/warp_faults.hpp"
#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/sync/warp_operations.hpp"

namespace kernscope::core::emulator {
namespace {

bool can_meet(const StopPoint& a, const StopPoint& b) {
  // A matrix instruction is `.aligned`: all lanes must execute the very same one.
  return &a == &b || (b.kind == StopKind::Meeting && a.meeting == b.meeting && a.form == b.form &&
                      a.meeting != Meeting::Matrix);
}

/// `lanes` stand at meetings like `stop`. Returns those that may go on.
std::uint32_t meet_by_mask(Group& group, const Warp& warp, const StopPoint& stop, std::uint32_t lanes,
                           std::uint32_t live) {
  const auto masks = warp.words.row(kMaskRow);
  std::uint32_t released = 0;
  while (lanes != 0) {
    const std::uint32_t mask = masks[std::countr_zero(lanes)];
    const std::uint32_t callers = lanes_with(masks, mask) & lanes;
    lanes &= ~callers;
    if (const std::uint32_t outsiders = callers & ~mask; outsiders != 0) {
      report_callers_outside_mask(group, warp, outsiders, mask);
      give_zeros(warp, stop, outsiders);
      released |= outsiders;
    }
    if (const std::uint32_t members = mask & live; members != 0 && (members & ~callers) == 0) {
      perform_warp_operation(group, warp, stop, members);
      released |= members;
    }
  }
  return released;
}

}  // namespace

std::uint32_t meet_in_warp(Group& group, const Warp& warp) {
  const std::vector<StopPoint>& stops = group.launch().layout.stops;
  const std::uint32_t first = warp.stops.front();
  const bool together = lanes_with(warp.stops, first) == kWholeWarp;
  if (together && stops[first].kind != StopKind::Meeting) return 0;
  if (together && stops[first].meeting != Meeting::ActiveMask && !is_barrier(stops[first].meeting)) {
    return meet_by_mask(group, warp, stops[first], kWholeWarp, kWholeWarp);
  }

  const std::uint32_t live = warp.live_lanes();
  std::uint32_t released = 0;
  std::uint32_t considered = 0;
  std::pair<const StopPoint*, std::uint32_t> hindmost{};
  warp.for_each_crowd(live, [&](std::uint32_t point, std::uint32_t crowd) {
    const StopPoint& stop = stops[point];
    if (stop.kind != StopKind::Meeting || is_barrier(stop.meeting) || (crowd & considered) != 0) return;
    if (stop.meeting == Meeting::ActiveMask) {
      if (hindmost.first == nullptr || stop.form < hindmost.first->form) hindmost = {&stop, crowd};
      return;
    }
    warp.for_each_crowd(live & ~crowd, [&](std::uint32_t other, std::uint32_t lanes) {
      crowd |= can_meet(stop, stops[other]) ? lanes : 0;
    });
    considered |= crowd;
    released |= meet_by_mask(group, warp, stop, crowd, live);
  });
  // Lanes that can still move might catch up with those that ask who is active.
  if (released != 0 || hindmost.first == nullptr) return released;
  perform_warp_operation(group, warp, *hindmost.first, hindmost.second);
  return hindmost.second;
}

}  // namespace kernscope::core::emulator
