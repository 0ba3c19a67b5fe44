// Lanes are scheduled independently. A warp collective takes place once every lane of its mask that has not
// exited waits at one of the same kind with the same mask, on any line.

#include "emulator/runtime/sync/warp_collectives.hpp"

#include "emulator/runtime/faults/warp_faults.hpp"
#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator {
namespace {

bool are_one_call(const Suspension& a, const Suspension& b) {
  const auto& ours = std::get<at::WarpCollective>(a.reason);
  const auto* theirs = b.as<at::WarpCollective>();
  // A matrix instruction is `.aligned`: all lanes must execute the very same one.
  return &a == &b || (theirs != nullptr && ours == *theirs && ours.op != WarpOp::Matrix);
}

/// `lanes` stand at warp collectives like `suspension`. Returns those that may go on.
std::uint32_t run_by_mask(Group& group, const Warp& warp, const Suspension& suspension, std::uint32_t lanes,
                          std::uint32_t live) {
  const auto masks = warp.words.row(kMaskRow);
  std::uint32_t released = 0;
  while (lanes != 0) {
    const std::uint32_t mask = masks[std::countr_zero(lanes)];
    const std::uint32_t callers = lanes_with(masks, mask) & lanes;
    lanes &= ~callers;
    if (const std::uint32_t outsiders = callers & ~mask; outsiders != 0) {
      report_callers_outside_mask(group, warp, outsiders, mask);
      give_zeros(warp, suspension, outsiders);
      released |= outsiders;
    }
    if (const std::uint32_t members = mask & live; members != 0 && (members & ~callers) == 0) {
      perform_warp_operation(group, warp, suspension, members);
      released |= members;
    }
  }
  return released;
}

}  // namespace

std::uint32_t run_warp_collectives(Group& group, const Warp& warp) {
  const std::vector<Suspension>& suspensions = group.launch().layout.suspensions;
  if (const std::uint32_t first = warp.points.front(); lanes_with(warp.points, first) == kWholeWarp) {
    const auto* common = suspensions[first].as<at::WarpCollective>();
    if (common == nullptr) return 0;
    if (common->op != WarpOp::ActiveMask)
      return run_by_mask(group, warp, suspensions[first], kWholeWarp, kWholeWarp);
  }

  const std::uint32_t live = warp.live_lanes();
  std::uint32_t released = 0;
  std::uint32_t considered = 0;
  std::pair<const Suspension*, std::uint32_t> hindmost{};
  warp.for_each_converged(live, [&](std::uint32_t point, std::uint32_t converged) {
    const Suspension& suspension = suspensions[point];
    const auto* collective = suspension.as<at::WarpCollective>();
    if (collective == nullptr || (converged & considered) != 0) return;
    if (collective->op == WarpOp::ActiveMask) {
      if (hindmost.first == nullptr || collective->form < hindmost.first->as<at::WarpCollective>()->form)
        hindmost = {&suspension, converged};
      return;
    }
    warp.for_each_converged(live & ~converged, [&](std::uint32_t other, std::uint32_t lanes) {
      converged |= are_one_call(suspension, suspensions[other]) ? lanes : 0;
    });
    considered |= converged;
    released |= run_by_mask(group, warp, suspension, converged, live);
  });
  // Lanes that can still move might catch up with those that ask who is active.
  if (released != 0 || hindmost.first == nullptr) return released;
  perform_warp_operation(group, warp, *hindmost.first, hindmost.second);
  return hindmost.second;
}

}  // namespace kernscope::core::emulator
