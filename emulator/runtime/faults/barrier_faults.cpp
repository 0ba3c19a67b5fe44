#include "emulator/runtime/faults/barrier_faults.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {

std::uint32_t check_barrier_words(Group& group, std::uint32_t point) {
  const LaunchState& launch = group.launch();
  const auto points = group.points();
  const std::uint32_t* flags = group.warp(0).words.input(0).data();
  const std::uint32_t* iterations = group.warp(0).words.input(1).data();
  const auto first = static_cast<std::uint32_t>(std::ranges::find(points, point) - points.begin());
  const auto differs = [&](std::uint32_t item) {
    return (points[item] == point ? UINT32_MAX : 0) &
           ((flags[item] ^ flags[first]) | (iterations[item] ^ iterations[first]));
  };
  std::uint32_t differences = 0;
  for (std::size_t item = 0; item < points.size(); ++item) differences |= differs(item);
  std::uint32_t common = flags[first];
  for (std::uint32_t item = 0; differences != 0 && item < points.size(); ++item) {
    if (differs(item) == 0) continue;
    common &= flags[item];
    group.report(FindingKind::BarrierDivergence, launch.layout.suspensions[point].site, item, [&] {
      return Description{fmt::format(
          "{} and {} {}", item_name(launch, {group.index(), first}), item_name(launch, {group.index(), item}),
          flags[item] != flags[first]
              ? "give this barrier different flags; all must give the same"
              : "reach this barrier in different iterations of a loop; in each, all must "
                "reach it, or none")};
    });
  }
  return common;
}

void check_skipped_barrier(Group& group, std::uint32_t point) {
  const LaunchState& launch = group.launch();
  const Suspension& suspension = launch.layout.suspensions[point];
  const std::uint32_t* skipped = group.warp(0).words.row(kSkippedRow).data();
  for (std::uint32_t item = 0; item < launch.group_size; ++item) {
    if (group.points()[item] != kReturnPoint ||
        (skipped[item] & suspension.as<at::Barrier>()->skipped_bit) == 0)
      continue;
    const auto describe = [&] {
      return Description{.message = fmt::format(
                             "{} skips this barrier and goes on to other work, so the others wait until it "
                             "has ended; move the barrier to where all threads reach it",
                             item_name(launch, {group.index(), item})),
                         .severity = Severity::Warning};
    };
    // An error at the same place is counted apart.
    group.faults.record(FindingKind::BarrierDivergence, suspension.site, {group.index(), item}, describe, 1);
  }
}

}  // namespace kernscope::core::emulator
