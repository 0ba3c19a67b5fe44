#include "library/diff.hpp"

#include <fmt/format.h>

#include "model/number.hpp"
#include "model/text.hpp"

namespace kernscope {
namespace {

std::string value_at(const Array& array, std::uint64_t component) {
  const Scalar scalar = array.type.element.scalar;
  return format_stored(scalar, &array.data[component * size_of(scalar)]);
}

}  // namespace

Finding describe_mismatch(const BufferComparison& comparison, ComparedSide got, ComparedSide reference,
                          const SourceLocation& where) {
  const auto example = [&](std::uint64_t component) {
    const std::string start =
        fmt::format("{}{} is {}", comparison.buffer, got.values.type.subscript(component),
                    value_at(got.values, component));
    if (reference.device.empty())
      return fmt::format("{}, expected {}", start, value_at(reference.values, component));
    return fmt::format("{} on {} but {} on {}", start, got.device, value_at(reference.values, component),
                       reference.device);
  };
  const Comparison& result = comparison.result;
  Finding finding{
      .kind = FindingKind::Mismatch,
      .message = fmt::format("{}; {} of {} {} (tolerance: {}; largest error {:.3g})",
                             example(result.first.front()), result.differing,
                             counted(result.compared, "value"), result.differing == 1 ? "differs" : "differ",
                             to_string(comparison.tolerance), result.largest_error),
      .where = where,
      .count = result.differing};
  for (std::size_t i = 1; i < result.first.size(); ++i)
    finding.related.push_back({{}, example(result.first[i])});
  return finding;
}

void compare_runs(PlanRun& first, PlanRun& reference, const std::optional<Tolerance>& tolerance,
                  Report& report) {
  for (const PlannedBuffer& buffer : first.plan().buffers) {
    const Array ours = first.read(buffer);
    const Array theirs = reference.read(buffer);
    const Tolerance allowed = tolerance ? *tolerance : default_device_tolerance(theirs);
    report.comparisons.push_back({first.plan().file, buffer.name, allowed, compare(ours, theirs, allowed)});
    if (report.comparisons.back().result.differing == 0) continue;
    first.add(describe_mismatch(report.comparisons.back(), {ours, first.device_name()},
                                {theirs, reference.device_name()}, buffer.where),
              report);
  }
}

}  // namespace kernscope
