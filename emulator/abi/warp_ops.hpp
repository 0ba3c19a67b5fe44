#pragma once

#include <cstdint>

#include "emulator/abi/reduction.hpp"
#include "model/support/round_up.hpp"

// Warp collectives and named barriers, as kernel IR encodes them. Each gives and gets some 32-bit words.
namespace kernscope::core::emulator {

inline constexpr std::uint32_t kWarpSize = 32;
inline constexpr std::uint32_t kWholeWarp = UINT32_MAX;

enum class WarpOp : std::uint8_t {
  // For the lanes of a mask, which must agree on the operation and on its `form`.
  Sync,        ///< Orders their memory accesses. A sub-group's takes (fence flags).
  ActiveMask,  ///< Has no mask. Gives the lanes that stand at the same place.
  Shuffle,     ///< (value, source lane) gives (value)
  Ballot,      ///< (0 or 1) gives (the lanes with 1, all lanes present)
  Match,       ///< (low word, high word) gives (the lanes with that value, all lanes present)
  Reduce,      ///< (value) gives (result); the form is a Reduction
  Matrix,      ///< For a whole warp; see runtime/matrix/matrix.hpp.

  // The mask is the barrier's number, and the form is whether it is aligned. A thread count of 0 means all.
  BarrierWait,    ///< (thread count)
  BarrierArrive,  ///< (thread count)
  BarrierCount,   ///< (thread count, 0 or 1) gives (the threads with 1, all threads present)
};

constexpr bool is_barrier(WarpOp op) { return op >= WarpOp::BarrierWait; }

// The words travel through rows that have an element for each thread. A set bit in a word's "unwritten" row
// is a never-written bit of it.
inline constexpr std::uint32_t kMaskRow = 0;
inline constexpr std::uint32_t kInputOriginRow = 1;
inline constexpr std::uint32_t kOutputOriginRow = 2;
/// A bit for each barrier that the thread has left behind it, and then gone on to other work.
inline constexpr std::uint32_t kSkippedRow = 3;
constexpr std::uint32_t input_row(std::uint32_t word) { return 4 + 4 * word; }
constexpr std::uint32_t output_row(std::uint32_t word) { return 6 + 4 * word; }
constexpr std::uint32_t unwritten_row(std::uint32_t row) { return row + 1; }

/// Whole warps, and a little more so that rows do not compete for the same cache sets.
constexpr std::uint64_t row_length(std::uint64_t threads) { return round_up(threads, kWarpSize) + 16; }

}  // namespace kernscope::core::emulator
