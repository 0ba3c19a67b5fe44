#pragma once

// A warp collective is a suspension point, which the runtime completes. But where a region has all 32 threads
// of a warp in its lanes, the usual case is only a vector operation. So each such collective gets a shortcut:
// a branch round the suspension point, for when every lane is there, all masks are full and no operand is
// undefined. Other code is cut from the same function, and leaves the shortcuts out.
//
// With shortcuts a warp runs on to the next barrier before its neighbour starts, and without them the warps
// go in step. A region takes them only where that cannot show (lane_plan.hpp).

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

constexpr bool may_have_shortcut(WarpOp op) { return op <= WarpOp::Reduce && op != WarpOp::Match; }

/// The region that resumes from such a point takes no shortcuts itself. If each ran on through all later
/// collectives, their sizes would add up to a square.
inline bool may_be_passed(const Suspension& suspension) {
  const auto* collective = suspension.as<at::WarpCollective>();
  return collective != nullptr && may_have_shortcut(collective->op);
}

/// Whether the kernel has collectives that would gain from lanes as wide as a warp.
bool gains_from_whole_warps(const Kernel& kernel);

/// Needs the checks in, and the primitives not yet lowered.
void add_warp_shortcuts(Kernel& kernel, const RaceChecks& races);

enum class Shortcuts : std::uint8_t { LeftOut, Taken };

/// If the block ends in the choice of a shortcut, the way that suspends; otherwise null.
llvm::BasicBlock* way_without_shortcut(const llvm::BasicBlock& block);

/// The blocks of a region, from `start` on.
llvm::SmallVector<llvm::BasicBlock*> blocks_from(llvm::BasicBlock* start, Shortcuts shortcuts);

}  // namespace kernscope::core::emulator
