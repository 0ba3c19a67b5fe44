#include <fmt/format.h>

#include "emulator/runtime/state/group.hpp"
#include "emulator/runtime/sync/group_collectives.hpp"
#include "emulator/runtime/sync/warp_collectives.hpp"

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
    const std::uint32_t point = warp.points.front();
    const Suspension& suspension = group.launch().layout.suspensions[point];
    const std::uint32_t size = size_of(group, warp);
    const std::uint32_t lanes = kWholeWarp >> (kWarpSize - size);
    if (!suspension.is_for_sub_group || lanes_with(warp.points, point) != lanes) continue;
    if (suspension.is<at::WarpCollective>()) {
      perform_warp_operation(group, warp, suspension, lanes);
    } else {
      exchange_values(group, suspension, warp.first_item, warp.first_item + size);
    }
    group.resume_lanes(warp.first_item, lanes, point);
    moved = true;
  }
  if (moved) group.find_common_point();
  return moved;
}

bool report_split_sub_groups(Group& group) {
  bool reported = false;
  for (std::uint32_t index = 0; index < group.warp_count(); ++index) {
    const Warp warp = group.warp(index);
    warp.for_each_converged(kWholeWarp, [&](std::uint32_t point, std::uint32_t converged) {
      const Suspension& suspension = group.launch().layout.suspensions[point];
      if (!suspension.is_for_sub_group) return;
      reported = true;
      for_each_lane(converged, [&](std::uint32_t lane) {
        group.report(FindingKind::CollectiveMisuse, suspension.site, warp.first_item + lane, [&] {
          return Description{
              fmt::format("only {} of the sub-group's {} work-items {} this call; all must, or none",
                          std::popcount(converged), size_of(group, warp),
                          std::has_single_bit(converged) ? "reaches" : "reach")};
        });
      });
    });
  }
  return reported;
}

}  // namespace kernscope::core::emulator
