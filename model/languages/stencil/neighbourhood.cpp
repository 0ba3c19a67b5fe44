#include "model/languages/stencil/neighbourhood.hpp"

#include <fmt/format.h>

#include <cmath>

#include "model/languages/stencil/expression.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::stencil {
namespace {

/// The generated tables hold offsets as shorts.
constexpr std::int64_t kMaxReach = 32767;
constexpr std::size_t kMaxOffsets = 1 << 16;

void add(Neighbourhood& to, const Offset& offset, const TomlValue& place) {
  if (to.offsets.size() == kMaxOffsets)
    place.fail(fmt::format("neighbourhood '{}' has more than {} offsets", to.name, kMaxOffsets));
  to.offsets.push_back(offset);
}

void add_ball(Neighbourhood& to, const TomlValue& radius, unsigned rank, bool has_centre) {
  if (radius.count() > kMaxReach) radius.fail(fmt::format("a radius can be at most {}", kMaxReach));
  const bool is_box = radius.key() == "moore";
  const auto reach = [&](unsigned axis, std::int64_t spent) {
    return axis < rank ? static_cast<std::int64_t>(radius.count()) - (is_box ? 0 : spent) : 0;
  };
  for (std::int64_t i = -reach(0, 0); i <= reach(0, 0); ++i) {
    for (std::int64_t j = -reach(1, std::abs(i)); j <= reach(1, std::abs(i)); ++j) {
      const std::int64_t last = reach(2, std::abs(i) + std::abs(j));
      for (std::int64_t k = -last; k <= last; ++k) {
        if (has_centre || Offset{i, j, k} != Offset{}) add(to, {i, j, k}, radius);
      }
    }
  }
}

/// Its non-zero cells, by their index.
class Matrix {
 public:
  Matrix(Neighbourhood& to, const Stencil& stencil) : to_(to), stencil_(stencil) {}

  void read(const TomlValue& value, unsigned axis, Offset index) {
    if (value.is_list() != (axis < stencil_.rank)) {
      value.fail(fmt::format("the matrix of a stencil of rank {0} has its numbers {0} deep in brackets",
                             stencil_.rank));
    }
    if (axis == stencil_.rank) {
      const double weight = checked_number(to_double(value.number()), stencil_.type, value);
      if (weight == 0) return;
      add(to_, index, value);
      to_.weights.push_back(weight);
      return;
    }
    const std::vector<TomlValue> parts = value.list();
    if (parts.empty() || parts.size() > kMaxReach)
      value.fail(fmt::format("a matrix has from 1 to {} entries on each axis", kMaxReach));
    if (extents[axis] == 0) extents[axis] = std::ssize(parts);
    if (extents[axis] != std::ssize(parts))
      value.fail(fmt::format("this part of the matrix has length {}, but the first has {}", parts.size(),
                             extents[axis]));
    for (const TomlValue& part : parts) {
      read(part, axis + 1, index);
      ++index[axis];
    }
  }

  Offset extents{};

 private:
  Neighbourhood& to_;
  const Stencil& stencil_;
};

void add_matrix(Neighbourhood& to, const TomlValue& table, const TomlValue& cells, const Stencil& stencil) {
  Matrix matrix(to, stencil);
  matrix.read(cells, 0, {});
  Offset centre{matrix.extents[0] / 2, matrix.extents[1] / 2, matrix.extents[2] / 2};
  if (const auto given = table.find("centre")) {
    centre = read_per_axis(*given, stencil.rank, 0, kMaxReach, 0);
    for (unsigned axis = 0; axis < stencil.rank; ++axis) {
      if (centre[axis] >= matrix.extents[axis]) given->fail("the centre lies outside the matrix");
    }
  }
  const auto flip = table.find("flip");
  const std::int64_t sign = flip && flip->boolean() ? -1 : 1;
  for (Offset& offset : to.offsets) {
    for (unsigned axis = 0; axis < stencil.rank; ++axis) offset[axis] = sign * (offset[axis] - centre[axis]);
  }
}

}  // namespace

Offset read_per_axis(const TomlValue& value, unsigned rank, std::int64_t least, std::int64_t most,
                     std::int64_t rest) {
  const std::vector<TomlValue> numbers = value.is_list() ? value.list() : std::vector{value};
  if (numbers.size() != rank) {
    value.fail(fmt::format("'{}' has {} here, but the stencil's rank is {}", value.key(),
                           counted(numbers.size(), "number"), rank));
  }
  Offset result{rest, rest, rest};
  for (unsigned axis = 0; axis < rank; ++axis) {
    const Integer whole = to_integer(numbers[axis].number()).value_or(Integer{most} + 1);
    if (whole < least || whole > most)
      numbers[axis].fail(fmt::format("'{}' needs whole numbers from {} to {}", value.key(), least, most));
    result[axis] = static_cast<std::int64_t>(whole);
  }
  return result;
}

std::vector<double> read_numbers(const TomlValue& list, Scalar type) {
  std::vector<double> numbers;
  for (const TomlValue& value : list.list())
    numbers.push_back(checked_number(to_double(value.number()), type, value));
  return numbers;
}

Neighbourhood read_neighbourhood(const TomlValue& table, const Stencil& stencil) {
  table.allow_only({"moore", "von_neumann", "offsets", "matrix", "centre", "weights", "flip"});
  const auto form = table.at_most_one_of({"moore", "von_neumann", "offsets", "matrix"});
  if (!form) table.fail("a neighbourhood needs one of moore, von_neumann, offsets and matrix");
  Neighbourhood result{.name = table.key()};
  if (form->key() == "matrix") {
    table.allow_only({"matrix", "centre", "flip"});
    add_matrix(result, table, *form, stencil);
  } else if (form->key() == "offsets") {
    table.allow_only({"offsets", "weights"});
    for (const TomlValue& offset : form->list())
      add(result, read_per_axis(offset, stencil.rank, -kMaxReach, kMaxReach, 0), offset);
  } else {
    table.allow_only({form->key(), "centre", "weights"});
    const auto centre = table.find("centre");
    add_ball(result, *form, stencil.rank, !centre || centre->boolean());
  }
  if (const auto weights = table.find("weights")) {
    result.weights = read_numbers(*weights, stencil.type);
    if (result.weights.size() != result.offsets.size()) {
      weights->fail(fmt::format("neighbourhood '{}' has {}, but {}", result.name,
                                counted(result.offsets.size(), "offset"),
                                counted(result.weights.size(), "weight")));
    }
  }
  return result;
}

}  // namespace kernscope::core::stencil
