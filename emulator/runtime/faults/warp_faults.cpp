#include "emulator/runtime/faults/warp_faults.hpp"

#include <fmt/format.h>

#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

/// "lane 3" or "lanes 0-3, 8".
std::string lanes_text(std::uint32_t mask) {
  std::vector<std::string> runs;
  for (std::uint64_t rest = mask; rest != 0;) {
    const int first = std::countr_zero(rest);
    const int end = first + std::countr_one(rest >> first);
    runs.push_back(end == first + 1 ? std::to_string(first) : fmt::format("{}-{}", first, end - 1));
    rest = rest >> end << end;
  }
  return fmt::format("{} {}", std::has_single_bit(mask) ? "lane" : "lanes", fmt::join(runs, ", "));
}

Description describe_unmet_mask(const Group& group, const Warp& warp, std::uint32_t lane) {
  const KernelLayout& layout = group.launch().layout;
  const auto masks = warp.words.row(kMaskRow);
  const std::uint32_t came = lanes_with(warp.points, warp.points[lane]) & lanes_with(masks, masks[lane]);
  const std::uint32_t missing = masks[lane] & warp.live_lanes() & ~came;
  Description description{
      fmt::format("the mask {:#010x} names {}, which will never make this call with that mask", masks[lane],
                  lanes_text(missing))};
  warp.for_each_converged(missing, [&](std::uint32_t point, std::uint32_t converged) {
    const Suspension& suspension = layout.suspensions[point];
    const bool has_mask = suspension.is<at::WarpCollective>();
    const Site& site = layout.sites[suspension.site];
    description.notes.push_back(
        {site.where, has_mask ? fmt::format("waiting here with the mask {:#010x}: {}",
                                            masks[std::countr_zero(converged)], lanes_text(converged))
                              : "waiting at this barrier: " + lanes_text(converged)});
    description.notes.insert(description.notes.end(), site.calls.begin(), site.calls.end());
  });
  return description;
}

}  // namespace

std::string describe_absent_lane(const LaunchState& launch, const AbsentLane& read) {
  std::string why = fmt::format("is not in the mask {:#010x}", read.mask);
  if ((read.mask >> read.lane & 1) != 0) {
    why = read.reader / kWarpSize * kWarpSize + read.lane < launch.group_size
              ? "has exited"
              : "lies beyond the end of the block";
  }
  return fmt::format("lane {} reads from lane {}, which {}", read.reader % kWarpSize, read.lane, why);
}

void report_callers_outside_mask(Group& group, const Warp& warp, std::uint32_t callers, std::uint32_t mask) {
  for_each_lane(callers, [&](std::uint32_t lane) {
    group.report(
        FindingKind::CollectiveMisuse, group.suspension_of(warp.first_item + lane).site,
        warp.first_item + lane, [&] {
          return Description{fmt::format(
              "the mask {:#010x} leaves out {}; every lane that makes this call must be in its own mask",
              mask, lanes_text(callers))};
        });
  });
}

void report_partial_warp(Group& group, const Warp& warp, const Suspension& suspension, std::uint32_t lanes) {
  for_each_lane(lanes, [&](std::uint32_t lane) {
    group.report(FindingKind::CollectiveMisuse, suspension.site, warp.first_item + lane, [&] {
      return Description{
          fmt::format("this matrix operation needs a whole warp, but has only {}", lanes_text(lanes))};
    });
  });
}

bool report_unmet_masks(Group& group) {
  bool found = false;
  for (std::uint32_t index = 0; index < group.warp_count(); ++index) {
    const Warp warp = group.warp(index);
    for_each_lane(warp.live_lanes(), [&](std::uint32_t lane) {
      const Suspension& suspension = group.suspension_of(warp.first_item + lane);
      if (!suspension.is<at::WarpCollective>()) return;
      found = true;
      group.report(FindingKind::CollectiveMisuse, suspension.site, warp.first_item + lane,
                   [&] { return describe_unmet_mask(group, warp, lane); });
    });
  }
  return found;
}

}  // namespace kernscope::core::emulator
