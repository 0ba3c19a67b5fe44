#include "library/session/run/mismatch.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <utility>

namespace kernscope::core {
namespace {

std::string value_at(const Array& array, std::uint64_t component) {
  const Scalar scalar = array.type.element.scalar;
  return format_stored(scalar, &array.data[component * size_of(scalar)]);
}

std::string histogram_text(const Comparison& result) {
  std::vector<std::string> bars;
  for (std::size_t bar = 0; bar < result.ulp_histogram.size(); ++bar) {
    const std::uint64_t count = result.ulp_histogram.at(bar);
    if (count == 0) continue;
    const unsigned from = bar == 0 ? 0 : kUlpBars.at(bar - 1) + 1U;
    if (bar == kUlpBars.size()) {
      bars.push_back(fmt::format("{} beyond {}", count, from - 1));
    } else if (from == kUlpBars.at(bar)) {
      bars.push_back(fmt::format("{} at {}", count, from));
    } else {
      bars.push_back(fmt::format("{} at {}-{}", count, from, kUlpBars.at(bar)));
    }
  }
  return fmt::format("values by ulp apart: {}", fmt::join(bars, ", "));
}

std::string value_text(const std::string& buffer, const DifferingValue& value, SideNames sides) {
  const std::string start = fmt::format("{}{} is {}", buffer, value.subscript, value.got);
  if (sides.expected.empty()) return fmt::format("{}, expected {}", start, value.expected);
  return fmt::format("{} on {} but {} on {}", start, sides.got, value.expected, sides.expected);
}

std::string launch_text(const LaunchPlan& plan, std::size_t launch) {
  return fmt::format("launch {} of {}", launch + 1, plan.launches.size());
}

void add_statistics(const BufferComparison& comparison, bool is_real, std::vector<Note>& notes) {
  const Comparison& result = comparison.result;
  notes.push_back({{},
                   fmt::format("the largest errors are {:.3g} absolute{} {:.3g} relative{}",
                               result.largest_error, is_real ? "," : " and", result.largest_relative_error,
                               is_real ? fmt::format(" and {:.0f} ulp", result.largest_ulp_error) : "")});
  if (is_real) notes.push_back({{}, histogram_text(result)});
  if (result.differing > 1) notes.push_back({{}, "the differences lie in " + result.region});
  if (comparison.never_written != 0)
    notes.push_back(
        {{}, fmt::format("left out: {} that nothing wrote", counted(comparison.never_written, "value"))});
}

void add_explanation(const BufferComparison& comparison, const LaunchPlan& plan, std::vector<Note>& notes) {
  const bool has_several = plan.launches.size() > 1;
  if (const DifferingValue& value = comparison.worst.front(); value.writer) {
    const Writer& writer = *value.writer;
    notes.push_back(
        {writer.where,
         fmt::format("{}{} was last written here, by {}{}", comparison.buffer, value.subscript,
                     describe(writer), has_several ? ", in " + launch_text(plan, writer.launch) : "")});
  }
  if (const auto first = comparison.first_differing_launch; first && has_several) {
    notes.push_back({plan.launches[*first].where,
                     fmt::format("{}, '{}', is the first whose results differ on equal inputs",
                                 launch_text(plan, *first), plan.launches[*first].kernel)});
  }
  if (const auto& explanation = comparison.explanation) {
    const bool is_elsewhere =
        explanation->buffer != comparison.buffer || explanation->launch != comparison.first_differing_launch;
    const std::string scope =
        is_elsewhere && comparison.first_differing_launch
            ? fmt::format(" for '{}' in {}", explanation->buffer, launch_text(plan, explanation->launch))
            : "";
    notes.push_back({explanation->where, fmt::format("cause{}: {}", scope, explanation->message)});
  }
}

}  // namespace

BufferComparison compare_buffer(const LaunchPlan& plan, const PlannedBuffer& buffer, const Array& got,
                                const Array& expected, const Tolerance& tolerance) {
  BufferComparison comparison{plan.file, buffer.name, tolerance, compare(got, expected, tolerance)};
  for (const std::uint64_t component : comparison.result.worst) {
    comparison.worst.push_back({buffer.type.subscript(component), buffer.type.index_of(component),
                                value_at(got, component), value_at(expected, component)});
  }
  return comparison;
}

std::optional<Finding> describe_never_written(const PlannedBuffer& buffer, const Array& expected,
                                              std::span<const std::byte> written,
                                              const SourceLocation& where) {
  const ElementType element = buffer.type.element;
  const std::size_t size = size_of(element.scalar);
  std::uint64_t count = 0;
  std::uint64_t first = 0;
  for (std::uint64_t component = 0; component < written.size() / size; ++component) {
    const bool is_padding = component % element.stored_width() >= element.width;
    if (is_padding ||
        std::cmp_equal(std::ranges::count(written.subspan(component * size, size), std::byte{0xff}), size))
      continue;
    if (count++ == 0) first = component;
  }
  if (count == 0) return std::nullopt;
  const std::uint64_t values = buffer.type.components() / element.stored_width() * element.width;
  return Finding{.kind = FindingKind::Mismatch,
                 .message = fmt::format("{}{} was never written, expected {}; {} of {} {} not been written",
                                        buffer.name, buffer.type.subscript(first), value_at(expected, first),
                                        count, counted(values, "value"), count == 1 ? "has" : "have"),
                 .where = where,
                 .count = count};
}

Finding describe_mismatch(const BufferComparison& comparison, const LaunchPlan& plan, SideNames sides,
                          const SourceLocation& where) {
  const Comparison& result = comparison.result;
  Finding finding{
      .kind = FindingKind::Mismatch,
      .message = fmt::format("{}; {} of {} {} (tolerance: {})",
                             value_text(comparison.buffer, comparison.worst.front(), sides), result.differing,
                             counted(result.compared, "value"), result.differing == 1 ? "differs" : "differ",
                             describe_tolerance(comparison)),
      .where = where,
      .count = result.differing};
  for (std::size_t i = 1; i < comparison.worst.size(); ++i)
    finding.related.push_back({{}, value_text(comparison.buffer, comparison.worst[i], sides)});
  add_statistics(comparison, is_float(find_named(plan.buffers, comparison.buffer)->type.element.scalar),
                 finding.related);
  add_explanation(comparison, plan, finding.related);
  return finding;
}

}  // namespace kernscope::core
