#include "model/view/slice_text.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <optional>
#include <span>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

constexpr std::uint64_t kMostValues = 1024;
constexpr std::uint64_t kEdge = 4;
constexpr std::uint64_t kValuesInALine = 8;

/// Nothing stands for those that are left out.
std::vector<std::optional<std::uint64_t>> shown_of(std::uint64_t count, bool shortens) {
  std::vector<std::optional<std::uint64_t>> shown;
  for (std::uint64_t index = 0; index < count; ++index) {
    if (shortens && index == kEdge && count > 2 * kEdge) {
      shown.emplace_back();
      index = count - kEdge;
    }
    shown.emplace_back(index);
  }
  return shown;
}

std::string aligned(const std::vector<std::vector<std::string>>& rows) {
  std::size_t label_width = 0;
  std::size_t width = 0;
  for (const auto& row : rows) {
    label_width = std::max(label_width, row.front().size());
    for (const std::string& cell : std::span(row).subspan(1)) width = std::max(width, cell.size());
  }
  std::string text;
  for (const auto& row : rows) {
    text += fmt::format("{:<{}}", row.front(), row.size() > 1 ? label_width : 0);
    for (const std::string& cell : std::span(row).subspan(1)) text += fmt::format("  {:>{}}", cell, width);
    text += '\n';
  }
  return text;
}

}  // namespace

std::string type_text(const ArrayType& type) {
  return type.shape.empty() ? type.element.name()
                            : fmt::format("{}[{}]", type.element.name(), fmt::join(type.shape, "]["));
}

std::string summary_text(const std::string& name, const ArraySlice& slice) {
  const Statistics numbers = statistics_of(slice);
  std::string text = fmt::format("{}: {}\n{}: {} never written, {} NaN, {} infinite, {} zero\n",
                                 printable(name), type_text(slice.type()), counted(numbers.count, "value"),
                                 numbers.never_written, numbers.nans, numbers.infinities, numbers.zeros);
  if (numbers.finite == 0 || numbers.count == 1) return text;
  return text + fmt::format("min {} at {}, max {} at {}, mean {:.7g}, std {:.7g}\n",
                            slice.text(numbers.lowest), slice.subscript(numbers.lowest),
                            slice.text(numbers.highest), slice.subscript(numbers.highest), numbers.mean,
                            numbers.deviation);
}

std::string statistics_text(const Plane& plane) {
  const Statistics& numbers = plane.statistics();
  std::string text = counted(numbers.count, "value") + (plane.planes() > 1 ? " in this slice" : "");
  for (const auto& [count, kind] : {std::pair(numbers.never_written, "never written"),
                                    {numbers.nans, "NaN"},
                                    {numbers.infinities, "infinite"},
                                    {numbers.zeros, "zero"}}) {
    if (count != 0) text += fmt::format(", {} {}", count, kind);
  }
  if (numbers.finite == 0) return text;
  return text + fmt::format("; min {} at {}, max {} at {}, mean {:.5g}, std {:.5g}",
                            plane.slice().text(numbers.lowest), plane.subscript(numbers.lowest),
                            plane.slice().text(numbers.highest), plane.subscript(numbers.highest),
                            numbers.mean, numbers.deviation);
}

std::string values_text(const ArraySlice& slice, bool whole) {
  const std::uint64_t size = slice.size();
  if (size == 0) return "";
  const bool shortens = !whole && size > kMostValues;
  const std::uint64_t columns = slice.axes().size() > 1 ? slice.axes().back().count : kValuesInALine;
  std::vector<std::vector<std::string>> rows;
  for (const auto row : shown_of((size + columns - 1) / columns, shortens)) {
    rows.push_back({row ? slice.subscript(*row * columns) : "..."});
    if (!row) continue;
    for (const auto column : shown_of(std::min(columns, size - *row * columns), shortens)) {
      const std::uint64_t position = *row * columns + column.value_or(0);
      const std::string value = slice.is_written(position) ? slice.text(position) : "?";
      rows.back().push_back(column ? value : "...");
    }
  }
  return aligned(rows);
}

std::string csv_text(const ArraySlice& slice) {
  const std::uint64_t size = slice.size();
  const std::uint64_t columns = slice.axes().size() > 1 ? slice.axes().back().count : 1;
  // Readers skip blank lines.
  const std::string nothing = columns == 1 ? "\"\"" : "";
  std::string text;
  for (std::uint64_t position = 0; position < size; ++position) {
    text += slice.is_written(position) ? slice.text(position) : nothing;
    text += (position + 1) % columns == 0 ? '\n' : ',';
  }
  return text;
}

}  // namespace kernscope::core
