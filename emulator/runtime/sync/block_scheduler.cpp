#include "emulator/runtime/sync/block_scheduler.hpp"

#include <functional>
#include <numeric>

#include "emulator/runtime/sync/group_scheduler.hpp"
#include "emulator/runtime/sync/warp_collectives.hpp"

namespace kernscope::core::emulator {
namespace {

/// A CUDA block has at most 1,024 threads.
constexpr std::uint32_t kMaxWarps = 32;

/// Returns whether any thread moved.
bool resume(Group& group, std::span<const std::uint32_t> released) {
  std::uint32_t threads = 0;
  for (const std::uint32_t lanes : released)
    threads += lanes == kWholeWarp ? kWarpSize : std::popcount(lanes);
  if (threads == 0) return false;
  if (threads == group.launch().group_size && group.is_together()) {
    group.resume_all();
    return true;
  }
  for (std::uint32_t index = 0; index < released.size(); ++index) {
    const Warp warp = group.warp(index);
    for (std::uint32_t lanes = released[index]; lanes != 0 && !group.launch().is_race_suspected();
         lanes = run_warp_collectives(group, warp)) {
      warp.for_each_converged(lanes, [&](std::uint32_t point, std::uint32_t converged) {
        group.resume_lanes(warp.first_item, converged, point);
      });
    }
  }
  group.find_common_point();
  return true;
}

bool sync_full_warps(const Group& group) {
  const std::span masks(group.warp(0).words.row(kMaskRow).data(), group.launch().group_size);
  if (std::reduce(masks.begin(), masks.end(), kWholeWarp, std::bit_and{}) != kWholeWarp) return false;
  for (std::uint32_t warp = 0; warp < group.warp_count(); ++warp)
    group.races->sync_warp(warp, kWholeWarp, kFenceAll);
  return true;
}

/// The commonest collectives, where every thread of the block stands at one.
bool run_for_whole_block(const Group& group) {
  if (!group.is_together() || group.launch().group_size % kWarpSize != 0) return false;
  const auto* collective = group.suspension_of(0).as<at::WarpCollective>();
  if (collective == nullptr) return false;
  if (collective->op == WarpOp::Sync) return sync_full_warps(group);
  if (collective->op != WarpOp::Shuffle || !shuffle_full_warps(group.warp(0).words, group.warp_count()))
    return false;
  for (std::uint32_t warp = 0; group.launch().ordered_domains != 0 && warp < group.warp_count(); ++warp)
    group.races->exchange(warp, kWholeWarp);
  return true;
}

}  // namespace

BlockScheduler::Progress BlockScheduler::advance(GroupScheduler& group) {
  if (run_for_whole_block(group)) {
    group.resume_all();
    return Progress::Moved;
  }
  std::array<std::uint32_t, kMaxWarps> lanes{};
  const auto released = std::span(lanes).first(group.warp_count());
  for (std::uint32_t index = 0; index < released.size(); ++index)
    released[index] = run_warp_collectives(group, group.warp(index));
  if (resume(group, released)) return Progress::Moved;
  if (!barriers_.pass(group, released)) return Progress::Abandoned;
  return resume(group, released) ? Progress::Moved : Progress::Stuck;
}

}  // namespace kernscope::core::emulator
