#pragma once

#include <cstdint>

#include "emulator/abi/memory_order.hpp"
#include "model/findings/finding.hpp"

namespace kernscope::core::emulator {

/// What the race checks know of an access, beyond its kind. Under --strict, those that excuse a race are set
/// only where the language's memory model agrees.
struct RaceTraits {
  bool is_volatile = false;  ///< Or it bypasses the cache.
  bool is_cached = false;    ///< It goes through the read-only cache, which writes do not reach.
  bool polls = false;        ///< A loop repeats it until another work-item changes the word.
  bool may_be_flag = false;  ///< A volatile access to memory that is polled. It is atomic if its word is.
  bool seeds_swap = false;   ///< A load that gives a compare-and-swap of that address its first guess.
  /// A read that has ended by the next barrier, whatever that fences, since its value has been used.
  bool ends_before_barrier = false;
  bool stores_one_value = false;        ///< Always the same, and nothing else writes there.
  bool may_be_reset = false;            ///< An atomic on memory that has plain accesses too.
  bool is_ignored = false;              ///< Its value is never used, or its races are silenced.
  bool is_in_group_collective = false;  ///< It is in cooperative groups' own code.
  Extent extent = Extent::Device;       ///< Of an atomic: the narrowest that it may have.

  /// The kind that counts in races.
  [[nodiscard]] constexpr AccessKind kind_for(AccessKind kind) const {
    return kind == AccessKind::Read && (polls || seeds_swap) ? AccessKind::AtomicRead : kind;
  }
};

}  // namespace kernscope::core::emulator
