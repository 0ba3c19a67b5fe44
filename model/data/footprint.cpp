#include "model/data/footprint.hpp"

#include <fmt/format.h>

#include <array>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

constexpr std::size_t kMostRunsListed = 3;
constexpr std::uint64_t kWidestMargin = 16;

/// Splits a set into which indices of the last axis occur, and which rows along that axis have any.
std::pair<BitSet, BitSet> project(const BitSet& set, std::uint64_t length) {
  BitSet columns(length);
  BitSet rows(set.size() / length);
  for (std::uint64_t row = 0; row < rows.size(); ++row) {
    std::uint64_t any = 0;
    for (std::uint64_t column = 0; column < length; column += BitSet::kWordBits) {
      const std::uint64_t bits = set.word(row * length + column, (row + 1) * length);
      columns.add_word(column, bits);
      any |= bits;
    }
    rows.add_word(row - row % BitSet::kWordBits, (any != 0 ? std::uint64_t{1} : 0)
                                                     << row % BitSet::kWordBits);
  }
  return {std::move(columns), std::move(rows)};
}

struct Run {
  std::uint64_t start;
  std::uint64_t end;

  [[nodiscard]] std::uint64_t length() const { return end - start; }
  [[nodiscard]] std::string text() const {
    return length() == 1 ? std::to_string(start) : fmt::format("{} to {}", start, end - 1);
  }
};

/// One more than can be listed, at most.
std::vector<Run> first_runs(const BitSet& set) {
  std::vector<Run> runs;
  for (std::uint64_t at = set.next(0); at < set.size() && runs.size() <= kMostRunsListed;
       at = set.next(runs.back().end))
    runs.push_back({at, set.next(at, false)});
  return runs;
}

bool repeats_every(std::uint64_t period, const BitSet& set, std::uint64_t start, std::uint64_t end) {
  for (; start + period < end; start += BitSet::kWordBits) {
    if (set.word(start, end - period) != set.word(start + period, end)) return false;
  }
  return true;
}

std::string at_edge(std::string_view edge, std::uint64_t count, const std::string& noun) {
  return count == 1 ? fmt::format("the {} {}", edge, noun) : fmt::format("the {} {} {}s", edge, count, noun);
}

/// Empty if the indices are spread over the whole axis.
std::string describe_axis(const BitSet& set, const std::string& noun) {
  const std::vector<Run> runs = first_runs(set);
  const Run first = runs.front();
  if (first.length() == set.size()) return "";
  if (runs.size() <= kMostRunsListed) {
    std::vector<std::string> edges;
    std::vector<std::string> numbers;
    for (const Run& run : runs) {
      numbers.push_back(run.text());
      if (run.start == 0 || run.end == set.size())
        edges.push_back(at_edge(run.start == 0 ? "first" : "last", run.length(), noun));
    }
    if (edges.size() == runs.size()) return listed(edges);
    return fmt::format("{}{} {}", noun, runs.size() == 1 && first.length() == 1 ? "" : "s", listed(numbers));
  }
  const std::uint64_t last = set.last();
  const std::uint64_t period = runs[2].start - runs[1].start;
  if (repeats_every(period, set, first.start, last + 1)) {
    const std::uint64_t length = runs[1].length();
    return fmt::format("{} in every {}, from {} to {}",
                       length == 1 ? "one " + noun : fmt::format("{} {}s", length, noun), period, first.start,
                       last);
  }
  if (last - first.start >= set.size() / 4 * 3) return "";
  return fmt::format("some {}s from {} to {}", noun, first.start, last);
}

std::string noun_for(std::size_t axis, std::size_t rank) {
  constexpr auto kNouns = std::to_array<std::string_view>({"column", "row", "slice"});
  if (rank == 1) return "element";
  return rank <= kNouns.size() ? std::string(kNouns.at(rank - 1 - axis))
                               : fmt::format("axis-{} position", axis);
}

/// `widths` are those of the top, bottom, left and right margins.
std::string margins_text(const std::array<std::uint64_t, 4>& widths) {
  if (std::ranges::count(widths, widths[0]) == std::ssize(widths))
    return widths[0] == 1 ? "the border" : fmt::format("a border {} wide", widths[0]);
  std::vector<std::string> edges;
  for (std::size_t i = 0; i < widths.size(); ++i) {
    if (widths.at(i) != 0)
      edges.push_back(at_edge(i % 2 == 0 ? "first" : "last", widths.at(i), i < 2 ? "row" : "column"));
  }
  return listed(edges);
}

/// For a picture whose members all lie along its edges; otherwise empty.
std::string describe_margins(const BitSet& set, std::uint64_t rows, std::uint64_t columns) {
  const auto is_in_row = [&](std::uint64_t row) {
    return set.count(row * columns, (row + 1) * columns) > columns / 2;
  };
  const auto is_in_column = [&](std::uint64_t column) {
    std::uint64_t count = 0;
    for (std::uint64_t row = 0; row < rows; ++row) count += set.has(row * columns + column) ? 1 : 0;
    return count > rows / 2;
  };
  const std::uint64_t widest = std::min({kWidestMargin, (rows - 1) / 2, (columns - 1) / 2});
  const auto margin = [&](const auto& is_in, std::uint64_t size, bool from_end) {
    std::uint64_t width = 0;
    while (width < widest && is_in(from_end ? size - 1 - width : width)) ++width;
    return width;
  };
  if (widest == 0 || set.has(rows / 2 * columns + columns / 2)) return "";
  const std::array widths{margin(is_in_row, rows, false), margin(is_in_row, rows, true),
                          margin(is_in_column, columns, false), margin(is_in_column, columns, true)};
  for (std::uint64_t row = widths[0]; row < rows - widths[1]; ++row) {
    if (set.count(row * columns + widths[2], (row + 1) * columns - widths[3]) != 0) return "";
  }
  return margins_text(widths);
}

}  // namespace

std::string describe_footprint(const BitSet& components, const ArrayType& type) {
  std::vector<std::string> parts;
  const BitSet* elements = &components;
  BitSet by_element;
  if (type.element.width > 1) {
    auto [stored_components, rest] = project(components, type.element.stored_width());
    BitSet used(type.element.width);
    used.add_word(0, stored_components.word(0, used.size()));
    parts.push_back(describe_axis(used, "component"));
    by_element = std::move(rest);
    elements = &by_element;
  }
  const Shape& shape = type.shape;
  const std::string margins = shape.size() == 2 ? describe_margins(*elements, shape[0], shape[1]) : "";
  parts.push_back(margins);
  BitSet rows;
  for (std::size_t axis = shape.size(); margins.empty() && axis-- > 0;) {
    auto [indices, rest] = project(axis + 1 == shape.size() ? *elements : rows, shape[axis]);
    parts.push_back(describe_axis(indices, noun_for(axis, shape.size())));
    rows = std::move(rest);
  }
  std::erase(parts, "");
  if (!parts.empty()) return fmt::format("only {}", fmt::join(parts, " of "));
  const std::uint64_t others = elements->size() - elements->count(0, elements->size());
  if (others == 0) return "every element";
  return others < elements->size() / 10 ? "nearly every element" : "scattered elements throughout";
}

}  // namespace kernscope::core
