#include "emulator/runtime/sync/group_scheduler.hpp"

#include <llvm/ADT/ScopeExit.h>

#include <algorithm>

#include "emulator/runtime/faults/barrier_faults.hpp"
#include "emulator/runtime/faults/sync_faults.hpp"
#include "emulator/runtime/memory/device_heap.hpp"
#include "emulator/runtime/sync/warp_collectives.hpp"

namespace kernscope::core::emulator {
namespace {

/// How often a group's spinning work-items are resumed before the group gives up its thread.
constexpr unsigned kSpinRounds = 2;

}  // namespace

GroupScheduler::GroupScheduler(const LaunchState& launch, std::size_t number)
    : Group(launch, number), races_(*this), origins_(launch) {
  races = &races_;
  origins = &origins_;
  copies = &copies_;
}

void GroupScheduler::start(std::uint64_t index) {
  begin(index);
  races_.start();
  collectives_.reset();
  copies_.reset();
  block_.reset();
  origins_.reset();
  if (launch().layout.warp_rows > kSkippedRow)
    std::fill_n(warp(0).words.row(kSkippedRow).data(), launch().group_size, 0);
}

GroupScheduler::Reasons GroupScheduler::reasons_present() const {
  Reasons reasons;
  const auto add = [&](std::uint32_t point, std::uint32_t /*lanes*/) {
    const Suspension& suspension = launch().layout.suspensions[point];
    reasons.cancelled |= suspension.is<at::Cancelled>();
    reasons.trapped |= suspension.is<at::Trap>();
    reasons.spinning |= suspension.is<at::Spin>();
  };
  if (is_together()) add(common_point(), kWholeWarp);
  for (std::uint32_t index = 0; !is_together() && index < warp_count(); ++index)
    warp(index).for_each_converged(kWholeWarp, add);
  return reasons;
}

void GroupScheduler::pass_barrier(std::uint32_t point, std::uint32_t flags, Scope scope) {
  const Suspension& suspension = launch().layout.suspensions[point];
  if (const auto* barrier = suspension.as<at::Barrier>()) {
    if (barrier->has_words) flags = check_barrier_words(*this, point);
    if (barrier->skipped_bit != 0 && !is_together()) check_skipped_barrier(*this, point);
  }
  races_.barrier({suspension.site, flags}, scope);
  collectives_.pass_barrier(*this);
  copies_.stay_in_flight(*this);
}

void GroupScheduler::resume_spinners() {
  for (std::uint32_t item = 0; item < launch().group_size; ++item) {
    if (suspension_of(item).is<at::Spin>()) resume(item, item + 1, state().points[item]);
  }
  find_common_point();
}

GroupScheduler::Turn GroupScheduler::finish() {
  end();
  return Turn::Finished;
}

BlockScheduler::Progress GroupScheduler::advance() {
  const Suspension* common = is_together() ? &launch().layout.suspensions[common_point()] : nullptr;
  if (launch().layout.api == Api::Cuda &&
      (common == nullptr || common->is<at::WarpCollective, at::NamedBarrier>() || block_.has_waiting_warps()))
    return block_.advance(*this);
  if ((common == nullptr || common->is_for_sub_group) && advance_sub_groups(*this))
    return BlockScheduler::Progress::Moved;
  if (common == nullptr || common->is<at::Spin>()) return BlockScheduler::Progress::Stuck;
  if (common->is<at::Barrier>())
    pass_barrier(common_point(), state().barrier_flags, static_cast<Scope>(state().barrier_scope));
  if (common->is<at::GroupCollective>()) collectives_.perform(*this, *common);
  resume_all();
  return BlockScheduler::Progress::Moved;
}

GroupScheduler::Turn GroupScheduler::take_turn() {
  if (common_point() == kReturnPoint) {
    collectives_.check_all_awaited(*this);
    return finish();
  }
  const Reasons reasons = reasons_present();
  if (reasons.cancelled || launch().is_race_suspected()) return Turn::Cancelled;
  if (reasons.trapped) {
    report_traps(*this);
    return finish();
  }
  const BlockScheduler::Progress progress = advance();
  if (progress == BlockScheduler::Progress::Abandoned) return finish();
  if (progress == BlockScheduler::Progress::Moved) return Turn::Moved;
  if (reasons.spinning) return Turn::Spinning;
  const auto report_calls = launch().layout.api == Api::Cuda ? report_unmet_masks : report_split_sub_groups;
  if (!report_calls(*this)) report_divergence(*this);
  return finish();
}

void GroupScheduler::pass_common_barriers() {
  const KernelLayout& layout = launch().layout;
  while (is_together() && !block_.has_waiting_warps() && !launch().is_race_suspected()) {
    const Suspension& suspension = layout.suspensions[common_point()];
    const auto* barrier = suspension.as<at::Barrier>();
    if (barrier == nullptr || suspension.is_for_sub_group) return;
    if (barrier->has_words || layout.races.mode != RaceMode::Off)
      pass_barrier(common_point(), state().barrier_flags, static_cast<Scope>(state().barrier_scope));
    resume_all();
  }
}

GroupScheduler::Status GroupScheduler::run() {
  DeviceHeap* heap = launch().layout.uses_heap ? launch().heap : nullptr;
  if (heap != nullptr) heap->check_in(*this);
  const llvm::scope_exit check_out([&] {
    if (heap != nullptr) heap->check_out(*this);
  });
  state().spin_budget = kSpinBudget;
  for (unsigned spin_rounds = 0;;) {
    pass_common_barriers();
    const Turn turn = take_turn();
    if (turn == Turn::Finished) return Status::Finished;
    if (turn == Turn::Cancelled) return Status::Cancelled;
    if (turn == Turn::Moved) continue;
    if (++spin_rounds > kSpinRounds) return Status::Waiting;
    resume_spinners();
  }
}

}  // namespace kernscope::core::emulator
