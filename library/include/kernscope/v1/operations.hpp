#pragma once

#include "kernscope/v1/array.hpp"

// Ready-made kernels. They take any views, run on the arrays' back end, and return without waiting. New
// arrays are row-major. A negative axis counts from the last.
namespace kernscope::v1 {

namespace detail {

Event copy(const AnyArray& to, const AnyArray& from, const Submit& how);
AnyArray convert(const AnyArray& array, Type type, const Submit& how);
AnyArray transpose(const AnyArray& array, const std::vector<int>& axes, const Submit& how);
AnyArray sum(const AnyArray& array, int axis, const Submit& how);
AnyArray fft(const AnyArray& array, int axis, bool is_inverse, const Submit& how);

template <class T>
using ComplexOf = std::complex<decltype(std::real(std::declval<T>()))>;

template <class T>
concept Transformable = std::floating_point<T> || std::same_as<T, ComplexOf<T>>;

}  // namespace detail

/// Between arrays or regions of one shape, which may overlap.
template <class T>
Event copy(const Array<T>& to, const Array<T>& from, const Submit& how = {}) {
  return detail::copy(to, from, how);
}

/// Floats are rounded to nearest. To an integer, a float is cut towards zero and saturates, NaN giving 0, and
/// an integer keeps its low bits.
template <Element To, class From>
Array<To> convert(const Array<From>& array, const Submit& how = {}) {
  return Array<To>(detail::convert(array, type_of<To>(), how));
}

/// Axis i of the result is `axes[i]` of the array. With none given they are reversed.
template <class T>
Array<T> transpose(const Array<T>& array, const std::vector<int>& axes = {}, const Submit& how = {}) {
  return Array<T>(detail::transpose(array, axes, how));
}

/// The result lacks that axis. Integers wrap.
template <class T>
Array<T> sum(const Array<T>& array, int axis, const Submit& how = {}) {
  return Array<T>(detail::sum(array, axis, how));
}

/// The axis is padded with zeros to a power of two.
template <detail::Transformable T>
Array<detail::ComplexOf<T>> fft(const Array<T>& array, int axis = -1, const Submit& how = {}) {
  return Array<detail::ComplexOf<T>>(detail::fft(array, axis, false, how));
}

/// Divides by the padded length, so that it undoes `fft`.
template <detail::Transformable T>
Array<detail::ComplexOf<T>> inverse_fft(const Array<T>& array, int axis = -1, const Submit& how = {}) {
  return Array<detail::ComplexOf<T>>(detail::fft(array, axis, true, how));
}

}  // namespace kernscope::v1
