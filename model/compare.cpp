#include "model/compare.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <limits>

#include "model/number.hpp"

namespace kernscope {
namespace {

constexpr std::size_t kExamples = 4;

Integer magnitude(Integer value) { return value < 0 ? -value : value; }

/// The value's position among all values of its type.
Integer rank_of(Scalar scalar, const std::byte* value) {
  if (!is_float(scalar)) return std::get<Integer>(load_number(scalar, value));
  std::uint64_t bits = 0;
  std::memcpy(&bits, value, size_of(scalar));
  const std::uint64_t sign = std::uint64_t{1} << (8 * size_of(scalar) - 1);
  return (bits & sign) != 0 ? -Integer{bits ^ sign} : Integer{bits};
}

struct Verdict {
  bool passes;
  double error;
};

Verdict judge(Scalar scalar, const std::byte* got, const std::byte* expected, const Tolerance& tolerance) {
  const double a = to_double(load_number(scalar, got));
  const double b = to_double(load_number(scalar, expected));
  if (!std::isfinite(a) || !std::isfinite(b)) {
    const bool same = a == b || (std::isnan(a) && std::isnan(b));
    return {same, same ? 0 : std::numeric_limits<double>::infinity()};
  }
  const Integer steps = magnitude(rank_of(scalar, got) - rank_of(scalar, expected));
  const double error = is_float(scalar) ? std::fabs(a - b) : static_cast<double>(steps);
  return {steps <= tolerance.ulp || error <= tolerance.abs || error <= tolerance.rel * std::fabs(b), error};
}

}  // namespace

std::string to_string(const Tolerance& tolerance) {
  if (tolerance.bits) return "identical bits";
  std::vector<std::string> bounds;
  if (tolerance.abs > 0) bounds.push_back(fmt::format("abs {:.3g}", tolerance.abs));
  if (tolerance.rel > 0) bounds.push_back(fmt::format("rel {:.3g}", tolerance.rel));
  if (tolerance.ulp > 0) bounds.push_back(fmt::format("{} ulp", tolerance.ulp));
  return bounds.empty() ? "exact" : fmt::format("{}", fmt::join(bounds, " or "));
}

Comparison compare(const Array& got, const Array& expected, const Tolerance& tolerance) {
  const ElementType element = got.type.element;
  const std::size_t size = size_of(element.scalar);
  const std::uint64_t components = got.type.components();
  Comparison result{.compared = components / element.stored_width() * element.width};
  if (std::memcmp(got.data.data(), expected.data.data(), got.data.size()) == 0) return result;
  for (std::uint64_t i = 0; i < components; ++i) {
    const std::byte* a = &got.data[i * size];
    const std::byte* b = &expected.data[i * size];
    if ((element.width == 3 && i % 4 == 3) || std::memcmp(a, b, size) == 0) continue;
    const Verdict verdict = judge(element.scalar, a, b, tolerance);
    result.largest_error = std::max(result.largest_error, verdict.error);
    if (verdict.passes && !tolerance.bits) continue;
    if (++result.differing <= kExamples) result.first.push_back(i);
  }
  return result;
}

Tolerance default_device_tolerance(const Array& reference) {
  const Scalar scalar = reference.type.element.scalar;
  if (!is_float(scalar)) return {};
  if (size_of(scalar) == 2) return {.ulp = 2};
  // Cancellation leaves errors in proportion to the data, not to the result. The cap keeps one huge
  // value from excusing everything else.
  double scale = 0;
  for (std::size_t at = 0; at < reference.data.size() && scale < 1; at += size_of(scalar)) {
    const double value = std::fabs(to_double(load_number(scalar, &reference.data[at])));
    if (std::isfinite(value)) scale = std::max(scale, std::min(value, 1.0));
  }
  const double rel = scalar == Scalar::F32 ? 1e-5 : 1e-12;
  return {.abs = rel * scale, .rel = rel};
}

}  // namespace kernscope
