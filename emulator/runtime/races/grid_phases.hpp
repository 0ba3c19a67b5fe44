#pragma once

// A barrier of the whole grid orders as much as the end of a launch does, so the pre-filter's cells may start
// afresh there, and need no slots. Programs build such barriers from fences and atomics, in many ways. So
// none is recognised by its code; what counts is that every access so far is proved to precede every later
// one.
//
// After a barrier of its own from which it may wait, a group is held: it owns no chunk, so any use of the
// cells comes to the runtime and ends the hold. Once all groups are held, the first that knows of all their
// accesses begins the next phase. Each of the others stays held until it too knows of them.

#include <llvm/ADT/STLFunctionalExtras.h>

#include <cstdint>
#include <mutex>

#include "emulator/runtime/races/happens_before.hpp"

namespace kernscope::core::emulator {

class GridPhases {
 public:
  /// One group's part.
  struct Member {
    std::uint64_t phase = 0;
    bool is_held = false;
  };

  explicit GridPhases(std::uint64_t groups) : groups_(groups) {}

  /// After a barrier that fences global memory; `may_wait` if the code that follows may poll. `begin_phase`
  /// is called if a phase ends, while no group uses the cells, and returns whether another can begin.
  /// `enter_phase` is called if the group is in a later phase than it was.
  void pass_barrier(Member& member, const HappensBefore& order, bool may_wait,
                    llvm::function_ref<bool()> begin_phase, llvm::function_ref<void()> enter_phase);
  /// A held group wants to use the cells. Returns false if they have gone on to a later phase without it.
  bool let_go(Member& member);

 private:
  const std::uint64_t groups_;
  std::mutex mutex_;
  std::uint64_t phase_ = 0;
  std::uint64_t held_ = 0;  ///< Groups, in this phase.
  VectorClock accesses_;    ///< Covers all that they have done to cells.
  VectorClock earlier_;     ///< The same for the phases that have ended.
  VectorClock last_proof_;  ///< A clock that covers that. The next group's will share most of its nodes.
};

}  // namespace kernscope::core::emulator
