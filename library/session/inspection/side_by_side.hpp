#pragma once

#include "model/plan/launch_plan.hpp"
#include "model/report/report.hpp"
#include "model/support/bit_set.hpp"
#include "model/view/plane.hpp"

namespace kernscope::core {

struct ComparedBuffer {
  BufferComparison comparison;
  SharedContents ours;
  SharedContents theirs;
  SharedContents errors;  ///< Floats in the same arrangement: each absolute error.
  std::shared_ptr<const BitSet> differing;
  double largest_finite_error = 0;

  /// Ours, theirs and the errors, with the differing values marked. The first two share one scale.
  [[nodiscard]] std::array<std::shared_ptr<const Plane>, 3> planes(std::uint64_t index) const;
};

struct SideBySide {
  std::string against;  ///< The other side's name.
  std::vector<ComparedBuffer> buffers;
};

/// A few sentences: how many values differ and where, and the cause.
std::string verdict_text(const BufferComparison& comparison);

/// Does what `kernscope diff` does for the emulator and a device or a recording's path, and keeps the
/// buffers. Throws as that fails, and BackendError if a side does not finish.
SideBySide compare_side_by_side(const LaunchPlan& plan, const std::string& against,
                                const std::optional<Tolerance>& tolerance, RunControl& control);

}  // namespace kernscope::core
