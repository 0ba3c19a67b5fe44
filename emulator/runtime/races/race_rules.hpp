#pragma once

#include <optional>

#include "emulator/runtime/races/access_history.hpp"
#include "emulator/runtime/races/happens_before.hpp"

namespace kernscope::core::emulator {

/// Why two accesses race.
enum class RaceCause : std::uint8_t {
  // Warnings: they work on today's GPUs.
  SameValue,
  NoAcquire,
  ReadBeforeBarrier,

  Unordered,
  Scope,          ///< Both are atomic, but one does not reach the other's work-item.
  ScopesDiffer,   ///< OpenCL's letter wants them equal.
  ReadOnlyCache,  ///< No order helps.
  UnfencedImage,  ///< A work-item reads its own write.
};

constexpr Severity severity_of(RaceCause cause) {
  return cause < RaceCause::Unordered ? Severity::Warning : Severity::Error;
}

/// Two accesses that share a byte, of which one writes.
struct Conflict {
  const Record& earlier;
  const Record& later;
  Domain domain;
  Ordered order;
  bool later_has_read = false;  ///< Its work-item has read the word.
};

/// Nothing if they do not race. This is the table in docs/races.md.
std::optional<RaceCause> judge(const Conflict& conflict, const KernelLayout& layout, bool is_strict);

/// Whether an atomic's scope includes the work-item of the other access.
bool reaches(const Record& atomic, const Record& other);

}  // namespace kernscope::core::emulator
