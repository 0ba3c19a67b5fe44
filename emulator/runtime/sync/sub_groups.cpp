#include "emulator/runtime/sync/sub_groups.hpp"

#include <fmt/format.h>

#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/sync/warp_operations.hpp"

namespace kernscope::core::emulator {
namespace {

std::uint32_t size_of(const Group& group, const Warp& warp) {
  return std::min(kWarpSize, group.launch().group_size - warp.first_item);
}

}  // namespace

bool advance_sub_groups(Group& group) {
  bool moved = false;
  for (std::uint32_t index = 0; index < group.warp_count(); ++index) {
    const Warp warp = group.warp(index);
    const std::uint32_t point = warp.stops.front();
    const StopPoint& stop = group.launch().layout.stops[point];
    const std::uint32_t size = size_of(group, warp);
    const std::uint32_t lanes = kWholeWarp >> (kWarpSize - size);
    if (!stop.is_for_sub_group || lanes_with(warp.stops, point) != lanes) continue;
    if (stop.kind == StopKind::Meeting) {
      perform_warp_operation(group, warp, stop, lanes);
    } else {
      exchange_values(group, stop, warp.first_item, warp.first_item + size);
    }
    group.resume_lanes(warp.first_item, lanes, point);
    moved = true;
  }
  if (moved) group.find_common_stop();
  return moved;
}

bool report_split_sub_groups(Group& group) {
  bool reported = false;
  for (std::uint32_t index = 0; index < group.warp_count(); ++index) {
    const Warp warp = group.warp(index);
    warp.for_each_crowd(kWholeWarp, [&](std::uint32_t point, std::uint32_t crowd) {
      const StopPoint& stop = group.launch().layout.stops[point];
      if (!stop.is_for_sub_group) return;
      reported = true;
      for_each_lane(crowd, [&](std::uint32_t lane) {
        group.report(FindingKind::CollectiveMisuse, stop.site, warp.first_item + lane, [&] {
          return Description{fmt::format(
              "only {} of the sub-group's {} work-items {} this call; all must, or none",
              std::popcount(crowd), size_of(group, warp), std::has_single_bit(crowd) ? "reaches" : "reach")};
        });
      });
    });
  }
  return reported;
}

}  // namespace kernscope::core::emulator
