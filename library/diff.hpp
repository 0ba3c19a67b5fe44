#pragma once

#include <optional>
#include <string_view>

#include "library/plan_run.hpp"

namespace kernscope {

/// Compares every buffer of two finished runs of one plan. Without a tolerance, each type has its default.
void compare_runs(PlanRun& first, PlanRun& reference, const std::optional<Tolerance>& tolerance,
                  Report& report);

/// Values, and the device that they came from; no device means an expectation, or a run held against one.
struct ComparedSide {
  const Array& values;
  std::string_view device;
};

Finding describe_mismatch(const BufferComparison& comparison, ComparedSide got, ComparedSide reference,
                          const SourceLocation& where);

}  // namespace kernscope
