#pragma once

#include <optional>
#include <span>
#include <string_view>

#include "model/plan/launch_plan.hpp"
#include "model/report/report.hpp"

namespace kernscope::core {

/// Compares, and describes the worst values.
BufferComparison compare_buffer(const LaunchPlan& plan, const PlannedBuffer& buffer, const Array& got,
                                const Array& expected, const Tolerance& tolerance);

/// The devices that the values came from; both are empty for an expectation.
struct SideNames {
  std::string_view got;
  std::string_view expected;
};

/// A finding that tells all that the comparison holds. Some of its values differ.
Finding describe_mismatch(const BufferComparison& comparison, const LaunchPlan& plan, SideNames sides,
                          const SourceLocation& where);

/// A mismatch if a value that is expected has never-written bits. `written` is as Backend::written_bits.
std::optional<Finding> describe_never_written(const PlannedBuffer& buffer, const Array& expected,
                                              std::span<const std::byte> written,
                                              const SourceLocation& where);

}  // namespace kernscope::core
