#include "emulator/runtime/races/race_rules.hpp"

namespace kernscope::core::emulator {
namespace {

/// Only an acquire is missing, which would empty a cache that these accesses go past.
bool needs_no_acquire(const Conflict& conflict, const KernelLayout& layout, bool is_strict) {
  const auto is_strong = [&](const Record& access) {
    return is_atomic(access.kind) || layout.sites[access.site].traits.is_volatile;
  };
  if (!is_strict) return is_strong(conflict.later) || conflict.earlier.kind != AccessKind::Write;
  // Nothing keeps a store behind an earlier one that its work-item has not seen.
  return is_strong(conflict.earlier) && is_strong(conflict.later) &&
         (conflict.later.kind != AccessKind::Write || conflict.later_has_read);
}

}  // namespace

bool reaches(const Record& atomic, const Record& other) {
  if (atomic.extent == Extent::Device) return true;
  if (atomic.extent == Extent::WorkItem || atomic.group != other.group) return false;
  return atomic.extent == Extent::Group || atomic.item / kWarpSize == other.item / kWarpSize;
}

std::optional<RaceCause> judge(const Conflict& conflict, const KernelLayout& layout, bool is_strict) {
  const Record& earlier = conflict.earlier;
  const Record& later = conflict.later;
  const bool in_one_group = earlier.group == later.group;
  if (layout.sites[later.site].traits.is_cached) return RaceCause::ReadOnlyCache;
  if (conflict.domain == Domain::Image && reads(later.kind) && in_one_group && earlier.item == later.item &&
      earlier.time == later.time)
    return RaceCause::UnfencedImage;
  if (conflict.order == Ordered::Yes) return std::nullopt;
  if (conflict.order == Ordered::Weakly && needs_no_acquire(conflict, layout, is_strict)) return std::nullopt;
  if (is_atomic(earlier.kind) && is_atomic(later.kind)) {
    if (!reaches(earlier, later) || !reaches(later, earlier)) return RaceCause::Scope;
    const bool must_agree = is_strict && layout.api == Api::OpenCL && conflict.domain == Domain::Global;
    return must_agree && earlier.extent != later.extent ? std::optional(RaceCause::ScopesDiffer)
                                                        : std::nullopt;
  }
  const bool is_same_value =
      earlier.kind == AccessKind::Write && later.kind == AccessKind::Write && have_same_value(earlier, later);
  if (is_same_value && earlier.site == later.site && !is_strict) return std::nullopt;
  if (conflict.order == Ordered::Weakly) return RaceCause::NoAcquire;
  if (is_same_value) return RaceCause::SameValue;
  if (in_one_group && earlier.barriers != later.barriers &&
      layout.sites[earlier.site].traits.ends_before_barrier)
    return RaceCause::ReadBeforeBarrier;
  return RaceCause::Unordered;
}

}  // namespace kernscope::core::emulator
