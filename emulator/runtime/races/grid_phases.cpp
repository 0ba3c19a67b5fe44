#include "emulator/runtime/races/grid_phases.hpp"

#include <utility>

namespace kernscope::core::emulator {

void GridPhases::pass_barrier(Member& member, const HappensBefore& order, bool may_wait,
                              llvm::function_ref<bool()> begin_phase,
                              llvm::function_ref<void()> enter_phase) {
  if (!member.is_held && !may_wait) return;
  const std::scoped_lock lock(mutex_);
  const VectorClock& known = order.known();
  if (member.phase == phase_ && held_ == groups_ && known.covers(accesses_) && begin_phase()) {
    ++phase_;
    held_ = 0;
    earlier_ = accesses_;
    last_proof_ = known;
  }
  if (member.phase != phase_) {
    if (!known.covers(last_proof_) && !known.covers(earlier_)) return;
    member = {.phase = phase_};
    enter_phase();
  }
  if (may_wait && !member.is_held) order.add_barrier_to(accesses_);
  held_ += static_cast<std::uint64_t>(may_wait) -
           static_cast<std::uint64_t>(std::exchange(member.is_held, may_wait));
}

bool GridPhases::let_go(Member& member) {
  const std::scoped_lock lock(mutex_);
  if (member.phase != phase_) return false;
  held_ -= std::exchange(member.is_held, false) ? 1 : 0;
  return true;
}

}  // namespace kernscope::core::emulator
