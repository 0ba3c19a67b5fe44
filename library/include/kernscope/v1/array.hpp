#pragma once

#include <cstddef>
#include <optional>
#include <ranges>
#include <span>

#include "kernscope/v1/backend.hpp"
#include "kernscope/v1/types.hpp"

namespace kernscope::v1 {

/// From `start` up to but not including `stop`. Negative ones count from the end; left out, they are the
/// ends.
struct Range {
  // NOLINTBEGIN(readability-redundant-member-init): a caller may leave fields out and get no warning.
  std::optional<std::int64_t> start = {};
  std::optional<std::int64_t> stop = {};
  // NOLINTEND(readability-redundant-member-init)
  std::int64_t step = 1;
};

/// An array of any element type. Copies and views share its memory, which is freed with the last of them.
class AnyArray : public detail::Handle<const detail::ArrayState> {
 public:
  using Handle::Handle;

  [[nodiscard]] Backend backend() const;
  [[nodiscard]] Type type() const;
  [[nodiscard]] Shape shape() const;
  /// In elements.
  [[nodiscard]] std::size_t size() const;
  // An array with at most one long axis may be both, and a view with gaps is neither.
  [[nodiscard]] bool is_row_major() const;
  [[nodiscard]] bool is_column_major() const;
  /// Of the elements as they are now, in row-major order: 32 hexadecimal digits.
  [[nodiscard]] std::string hash() const;
};

namespace detail {

enum class Waiting : bool { No, Yes };

AnyArray allocate(const Backend& backend, Type type, const Shape& shape, bool zeroed);
AnyArray allocate_like(const AnyArray& model, bool zeroed);
Event download(const AnyArray& array, std::span<std::byte> to, const Submit& how, Waiting waiting);
Event upload(const AnyArray& array, std::span<const std::byte> from, const Submit& how, Waiting waiting);
void check_type(const AnyArray& array, Type type);
AnyArray sliced(const AnyArray& array, const std::vector<Range>& ranges);
AnyArray indexed(const AnyArray& array, std::int64_t index);
AnyArray reshaped(const AnyArray& array, const Shape& shape);
AnyArray permuted(const AnyArray& array, const std::vector<int>& axes);
AnyArray retyped(const AnyArray& array, Type type);

template <class Values>
concept HostValues = std::ranges::contiguous_range<Values> && Element<std::ranges::range_value_t<Values>>;

}  // namespace detail

/// An n-dimensional array in a back end's memory. Host values are always in row-major order.
template <Element T>
class Array : public AnyArray {
 public:
  /// Refers to nothing until another is assigned to it.
  Array() = default;
  /// Throws InputError if the elements are of another type.
  explicit Array(AnyArray array) : AnyArray(std::move(array)) { detail::check_type(*this, type_of<T>()); }

  // These wait for the copy, so they throw what earlier commands have left.
  [[nodiscard]] std::vector<T> get(const Submit& how = {}) const {
    std::vector<T> values(size());
    detail::download(*this, std::as_writable_bytes(std::span(values)), how, detail::Waiting::Yes);
    return values;
  }
  void set(const std::vector<T>& values, const Submit& how = {}) const { set(std::span(values), how); }
  void set(std::span<const T> values, const Submit& how = {}) const {
    detail::upload(*this, std::as_bytes(values), how, detail::Waiting::Yes);
  }
  void set(std::initializer_list<T> values, const Submit& how = {}) const { set(std::span(values), how); }

  /// `values` must stay where they are until the event is done.
  [[nodiscard]] Event get_async(std::span<T> values, const Submit& how = {}) const {
    return detail::download(*this, std::as_writable_bytes(values), how, detail::Waiting::No);
  }
  /// `values` are free again when this returns.
  Event set_async(std::span<const T> values, const Submit& how = {}) const {
    return detail::upload(*this, std::as_bytes(values), how, detail::Waiting::No);
  }

  // Views, which copy nothing.
  /// One range for each leading axis.
  [[nodiscard]] Array slice(std::initializer_list<Range> ranges) const {
    return Array(detail::sliced(*this, ranges));
  }
  /// Without the first axis.
  [[nodiscard]] Array operator[](std::int64_t index) const { return Array(detail::indexed(*this, index)); }
  [[nodiscard]] Array reshape(const Shape& shape) const { return Array(detail::reshaped(*this, shape)); }
  /// With no axes given they are reversed, which makes a row-major array column-major.
  [[nodiscard]] Array transposed(const std::vector<int>& axes = {}) const {
    return Array(detail::permuted(*this, axes));
  }
  /// The same bytes as another type. If its size differs, so does the last extent.
  template <Element U>
  [[nodiscard]] Array<U> view() const {
    return Array<U>(detail::retyped(*this, type_of<U>()));
  }
};

/// Never written, so that the emulator reports a kernel that uses it before writing it.
template <Element T>
Array<T> empty(const Shape& shape, const Backend& backend = {}) {
  return Array<T>(detail::allocate(backend, type_of<T>(), shape, false));
}

template <Element T>
Array<T> zeros(const Shape& shape, const Backend& backend = {}) {
  return Array<T>(detail::allocate(backend, type_of<T>(), shape, true));
}

// These take the model's back end and shape, and are column-major if it is.
template <Element T>
Array<T> empty_like(const Array<T>& model) {
  return Array<T>(detail::allocate_like(model, false));
}

template <Element T>
Array<T> zeros_like(const Array<T>& model) {
  return Array<T>(detail::allocate_like(model, true));
}

template <detail::HostValues Values>
auto to_device(const Values& values, const Shape& shape, const Backend& backend = {}) {
  using T = std::ranges::range_value_t<Values>;
  Array<T> array = empty<T>(shape, backend);
  array.set(std::span<const T>(values));
  return array;
}

template <detail::HostValues Values>
auto to_device(const Values& values, const Backend& backend = {}) {
  return to_device(values, Shape(std::ranges::size(values)), backend);
}

}  // namespace kernscope::v1
