#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <cmath>
#include <numbers>

#include "kernscope/v1/operations.hpp"
#include "library/src/elementwise.hpp"

// Stockham's algorithm: each pass joins `radix` transforms of length `done` into one, from one array to
// another, so that no pass has to reorder anything. An inverse pass is a forward one between two
// conjugations.
namespace kernscope::v1::detail {
namespace {

constexpr std::uint64_t kLargestRadix = 16;

constexpr const char* kLoad = R"(  const long k = i1 & (done - 1);
  complex_t x[${radix}];
  for (int r = 0; r < ${radix}; ++r) {
    const complex_t value = from[from_at + r * columns];
    const real_t angle = (real_t)(-2 * k * r) / (real_t)(done * ${radix});
    x[r] = MUL(NEW(value.real, direction * value.imag), NEW(cospi(angle), sinpi(angle)));
  }
  const long start = to_at - i1 + (i1 - k) * ${radix} + k;
  const real_t scale = direction > 0 ? 1 : (real_t)1 / ${radix};
  complex_t difference;
)";

std::string literal_of(long double value, Type real) {
  const auto single = static_cast<float>(value);
  const auto wide = static_cast<double>(value);
  return real.size == sizeof single ? literal(real, &single) : literal(real, &wide);
}

/// The transform of `x` in registers, by halving, which leaves it in bit-reversed order.
std::string butterflies(unsigned radix, Type real) {
  std::string text;
  for (unsigned half = radix / 2; half > 0; half /= 2) {
    for (unsigned low = 0; low < radix; ++low) {
      if ((low & half) != 0) continue;
      const unsigned turn = low % half;
      const long double angle = -std::numbers::pi_v<long double> * turn / half;
      std::string turned = fmt::format("MUL(difference, NEW({}, {}))", literal_of(std::cos(angle), real),
                                       literal_of(std::sin(angle), real));
      if (2 * turn == half) turned = "NEW(difference.imag, -difference.real)";
      if (turn == 0) turned = "difference";
      text += fmt::format("  difference = SUB(x[{0}], x[{1}]); x[{0}] = ADD(x[{0}], x[{1}]); x[{1}] = {2};\n",
                          low, low + half, turned);
    }
  }
  return text;
}

std::string stores(unsigned radix) {
  std::string text;
  for (unsigned r = 0; r < radix; ++r) {
    unsigned reversed = 0;
    for (unsigned bit = 1; bit < radix; bit *= 2) reversed = 2 * reversed + ((r & bit) != 0 ? 1 : 0);
    text +=
        fmt::format("  to[start + {0} * done] = NEW(scale * x[{1}].real, scale * direction * x[{1}].imag);\n",
                    r, reversed);
  }
  return text;
}

void run_pass(const AnyArray& to, const AnyArray& from, unsigned radix, std::uint64_t done, bool is_inverse,
              const Submit& how) {
  const Type real = component_type(to.type());
  const Shape shape = to.shape();
  Elementwise pass(fmt::format("fft_radix{}", radix), {shape[0], shape[1] / radix});
  pass.kernel.typedefs = {{"complex_t", to.type().name()}, {"real_t", real.name()}};
  pass.kernel.substitutions = {{"radix", radix}};
  pass.add("to", to.type().name(), *state_of(to));
  pass.add("from", to.type().name(), *state_of(from));
  pass.add("done", static_cast<std::int64_t>(done));
  pass.add("columns", static_cast<std::int64_t>(shape[1] / radix));
  pass.add("direction", is_inverse ? -1 : 1);
  std::move(pass).launch(kLoad + butterflies(radix, real) + stores(radix), how);
}

}  // namespace

AnyArray fft(const AnyArray& array, int axis, bool is_inverse, const Submit& how) {
  const Submit named = labelled(how, is_inverse ? "inverse fft" : "fft");
  const std::size_t along = checked_axis(*state_of(array), axis);
  const AnyArray input = with_axis_last(array, along);
  const Type complex{Type::Kind::Complex, 2 * component_type(array.type()).size};
  Shape shape = input.shape();
  const std::uint64_t given = shape.back();
  if (given == 0) throw InputError(fmt::format("axis {} has no elements to transform", axis));
  const std::uint64_t length = shape.back() = std::bit_ceil(given);

  const AnyArray padded = allocate(array.backend(), complex, shape, length != given);
  std::vector<Range> filled(shape.size());
  filled.back().stop = given;
  convert_into(sliced(padded, filled), input, named);

  AnyArray from = reshaped(padded, {padded.size() / length, length});
  AnyArray to = allocate_like(from, false);
  for (std::uint64_t done = 1; done < length; std::swap(from, to)) {
    const std::uint64_t radix = std::min(kLargestRadix, length / done);
    run_pass(to, from, radix, done, is_inverse, named);
    done *= radix;
  }
  AnyArray result = reshaped(from, shape);
  if (along + 1 == shape.size()) return result;
  std::vector<int> axes;
  for (int i = 0; i + 1 < std::ssize(shape); ++i) axes.push_back(i);
  axes.insert(axes.begin() + static_cast<std::ptrdiff_t>(along), -1);
  return transpose(result, axes, named);
}

}  // namespace kernscope::v1::detail
