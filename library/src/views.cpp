#include <fmt/format.h>

#include <algorithm>
#include <numeric>

#include "library/src/memory.hpp"
#include "model/support/text.hpp"

namespace kernscope::v1::detail {
namespace {

/// Whether the axes, taken from the fastest to the slowest, leave no gaps.
template <class Axes>
bool is_packed(const ArrayState& array, const Axes& axes) {
  std::int64_t expected = 1;
  for (const std::size_t axis : axes) {
    if (array.shape[axis] != 1 && array.strides[axis] != expected) return array.size() == 0;
    expected *= static_cast<std::int64_t>(array.shape[axis]);
  }
  return true;
}

/// Unlike in NumPy, an end outside the axis is an error, since it is usually a mistake.
std::int64_t checked_end(std::int64_t end, std::int64_t extent, std::int64_t most, std::size_t axis) {
  if (end < -extent || end > most) {
    throw InputError(
        fmt::format("index {} is outside axis {}, which has {}", end, axis, counted(extent, "element")));
  }
  return end < 0 ? end + extent : end;
}

void narrow(ArrayState& array, std::size_t axis, const Range& range) {
  if (range.step == 0) throw InputError("a range's step cannot be 0");
  const auto extent = static_cast<std::int64_t>(array.shape[axis]);
  const std::int64_t step = std::clamp(range.step, -extent - 1, extent + 1);
  const std::int64_t first = step > 0 ? 0 : extent - 1;
  const std::int64_t past = step > 0 ? extent : -1;
  const std::int64_t start =
      range.start ? checked_end(*range.start, extent, step > 0 ? extent : extent - 1, axis) : first;
  const std::int64_t stop = range.stop ? checked_end(*range.stop, extent, extent, axis) : past;
  const std::int64_t count = std::max<std::int64_t>((stop - start + step - (step > 0 ? 1 : -1)) / step, 0);
  array.shape[axis] = count;
  if (count > 0) array.offset += start * array.strides[axis] * array.type.size;
  if (count > 1) array.strides[axis] *= step;
}

}  // namespace

std::uint64_t ArrayState::size() const {
  return std::accumulate(shape.begin(), shape.end(), std::uint64_t{1}, std::multiplies());
}

bool ArrayState::is_row_major() const {
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.rbegin(), axes.rend(), 0);
  return is_packed(*this, axes);
}

bool ArrayState::is_column_major() const {
  std::vector<std::size_t> axes(shape.size());
  std::iota(axes.begin(), axes.end(), 0);
  return is_packed(*this, axes);
}

std::vector<std::int64_t> row_major_strides(const Shape& shape) {
  std::vector<std::int64_t> strides(shape.size());
  std::uint64_t stride = 1;
  for (std::size_t axis = shape.size(); axis-- > 0; stride *= shape[axis])
    strides[axis] = static_cast<std::int64_t>(stride);
  return strides;
}

std::size_t checked_axis(const ArrayState& array, int axis) {
  const auto rank = static_cast<int>(array.shape.size());
  if (axis < -rank || axis >= rank)
    throw InputError(fmt::format("an array of shape {} has no axis {}", to_text(array.shape), axis));
  return axis < 0 ? axis + rank : axis;
}

AnyArray underlying(const ArrayState& array) {
  return whole_array(array.backend, array.memory, array.type, array.memory->bytes() / array.type.size);
}

AnyArray sliced(const AnyArray& array, const std::vector<Range>& ranges) {
  ArrayState view = *state_of(array);
  for (std::size_t axis = 0; axis < ranges.size(); ++axis)
    narrow(view, checked_axis(view, static_cast<int>(axis)), ranges[axis]);
  return array_of(std::move(view));
}

AnyArray indexed(const AnyArray& array, std::int64_t index) {
  ArrayState view = *state_of(array);
  const auto extent = static_cast<std::int64_t>(view.shape[checked_axis(view, 0)]);
  view.offset += checked_end(index, extent, extent - 1, 0) * view.strides.front() * view.type.size;
  view.shape.erase(view.shape.begin());
  view.strides.erase(view.strides.begin());
  return array_of(std::move(view));
}

AnyArray reshaped(const AnyArray& array, const Shape& shape) {
  ArrayState view = *state_of(array);
  if (refusing_as<InputError>("", [&] { return to_model(view.type, shape).bytes(); }) != view.bytes())
    throw InputError(fmt::format("shape {} has another size than {}", to_text(shape), to_text(view.shape)));
  if (!view.is_row_major())
    throw InputError(
        "only a row-major array without gaps can be reshaped; copy this view to a new one first");
  view.shape = shape;
  view.strides = row_major_strides(shape);
  return array_of(std::move(view));
}

AnyArray permuted(const AnyArray& array, const std::vector<int>& axes) {
  const ArrayState& from = *state_of(array);
  std::vector<std::size_t> reversed(from.shape.size());
  std::iota(reversed.rbegin(), reversed.rend(), 0);
  std::vector<std::size_t> order = axes.empty() ? reversed : std::vector<std::size_t>();
  for (const int axis : axes) order.push_back(checked_axis(from, axis));
  if (!std::ranges::is_permutation(order, reversed)) {
    throw InputError(fmt::format("({}) does not name each axis of shape {} once", fmt::join(axes, ", "),
                                 to_text(from.shape)));
  }
  ArrayState view = from;
  for (std::size_t axis = 0; axis < order.size(); ++axis) {
    view.shape[axis] = from.shape[order[axis]];
    view.strides[axis] = from.strides[order[axis]];
  }
  return array_of(std::move(view));
}

AnyArray retyped(const AnyArray& array, Type type) {
  ArrayState view = *state_of(array);
  const Type old = std::exchange(view.type, type);
  if (old.size == type.size) return array_of(std::move(view));
  const auto in_new_elements = [&](std::int64_t bytes, bool is_possible = true) {
    const auto size = static_cast<std::int64_t>(type.size);
    if (is_possible && bytes % size == 0) return bytes / size;
    throw InputError(
        fmt::format("{} of shape {} cannot be seen as {}: its rows must have no gaps, and start and end at "
                    "whole elements",
                    old.name(), to_text(array.shape()), type.name()));
  };
  if (view.shape.empty()) {
    view.shape = {1};
    view.strides = {1};
  }
  in_new_elements(static_cast<std::int64_t>(view.offset), view.strides.back() == 1 || view.shape.back() <= 1);
  view.shape.back() = in_new_elements(static_cast<std::int64_t>(view.shape.back() * old.size));
  view.strides.back() = 1;
  for (std::size_t axis = 0; axis + 1 < view.shape.size(); ++axis) {
    if (view.shape[axis] > 1)
      view.strides[axis] = in_new_elements(view.strides[axis] * static_cast<std::int64_t>(old.size));
  }
  return array_of(std::move(view));
}

}  // namespace kernscope::v1::detail
