#pragma once

// For races between commands, a launch can mark the bytes of buffers that it touches. Each way of touching
// has a layer of marks, with a byte for each granule: 0, or the number of the first site that came there.
// Before the marks, and running backwards, lies a flag for each chunk of them, so that a small launch on a
// large buffer is soon read.

#include <algorithm>
#include <cstdint>

#include "model/findings/finding.hpp"

namespace kernscope::core::emulator {

/// Which of a kernel's accesses leave marks.
enum class Marking : std::uint8_t { Off, WildPointers, All };

enum class TouchRole : std::uint8_t {
  Plain,
  Volatile,
  Early,  ///< Made before the wait of a programmatic dependent launch. It is in another layer too.
};

struct TouchLayer {
  static constexpr unsigned kShifts = 5;
  static constexpr unsigned kRoles = 3;
  static constexpr unsigned kCount = 4 * kRoles * kShifts;

  static constexpr TouchLayer numbered(unsigned number) {
    const auto kind = static_cast<AccessKind>(number / kShifts / kRoles);
    return {kind, static_cast<TouchRole>(number / kShifts % kRoles), number % kShifts};
  }
  /// An atomic update counts as an atomic write.
  [[nodiscard]] constexpr unsigned number() const {
    const auto simplest = static_cast<unsigned>(std::min(kind, AccessKind::AtomicWrite));
    return (simplest * kRoles + static_cast<unsigned>(role)) * kShifts + shift;
  }

  /// A bit for the layer of each granule.
  static constexpr std::uint64_t all_of(AccessKind kind, TouchRole role) {
    return ((std::uint64_t{1} << kShifts) - 1) << TouchLayer{kind, role}.number();
  }

  AccessKind kind = AccessKind::Read;
  TouchRole role = TouchRole::Plain;
  unsigned shift = 0;  ///< Of the granule.
};

inline constexpr unsigned kMarkChunkShift = 10;
/// So many marks of one access may lie beyond the chunk whose flag it sets.
inline constexpr std::uint64_t kMostInlineMarks = 8;
/// Sites beyond the others share this number, and have no line.
inline constexpr std::size_t kMostTouchSites = 255;

struct TouchSite {
  SourceLocation where;
  AccessKind kind = AccessKind::Read;
  bool polls = false;
  bool is_for_host = false;      ///< The host may use these bytes while the kernel runs, as a flag.
  bool follows_trigger = false;  ///< A dependent launch may have begun.
  bool is_also_written = false;  ///< A volatile read of an address that the kernel has a write of too.

  bool operator==(const TouchSite&) const = default;
};

}  // namespace kernscope::core::emulator
