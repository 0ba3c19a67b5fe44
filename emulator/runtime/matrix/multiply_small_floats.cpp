#include "emulator/runtime/matrix/multiply.hpp"
#include "emulator/runtime/matrix/small_floats.hpp"

namespace kernscope::core::emulator::matrix {
namespace {

/// A tensor core aligns its terms to the greatest exponent among them, and keeps this many bits below it.
constexpr int kKeptBits = 25;
constexpr int kLeastSingleAlignment = -133;
constexpr int kLeastHalfAlignment = -21;
/// Low enough that a zero factor never decides the alignment.
constexpr std::int16_t kZeroExponent = -500;

struct Factors {
  /// The tensor core gets them in the format `widened`.
  Factors(const Dense& bits, unsigned count, FloatFormat stored, FloatFormat widened) {
    for (unsigned i = 0; i < count; ++i) {
      values[i] = decode(bits[i], stored);
      exponents[i] =
          values[i] == 0 ? kZeroExponent : static_cast<std::int16_t>(exponent_of(values[i], widened));
    }
  }

  struct Row {
    const double* values;
    const std::int16_t* exponents;
  };
  [[nodiscard]] Row from(unsigned index) const { return {&values[index], &exponents[index]}; }

  std::array<double, 512> values;
  std::array<std::int16_t, 512> exponents;
};

/// What one tensor-core instruction does for one element: the products are exact, every term is cut short
/// at the same place, and their exact sum is then rounded once.
template <unsigned Terms>
std::uint32_t fused_sum(Factors::Row a, Factors::Row b, double addend, bool in_halves) {
  const FloatFormat format = in_halves ? kHalf : kSingle;
  std::int16_t top = in_halves ? kLeastHalfAlignment : kLeastSingleAlignment;
  if (addend != 0) top = std::max<std::int16_t>(top, exponent_of(addend, format));
  // A product is not normalised, so its exponent is the sum of its factors'.
  for (unsigned k = 0; k < Terms; ++k) top = std::max<std::int16_t>(top, a.exponents[k] + b.exponents[k]);

  double sum = addend;
  // Only infinities and NaNs, whose exponent is 1024, reach so high.
  if (top > 2 * kSingle.bias()) {
    for (unsigned k = 0; k < Terms; ++k) sum += a.values[k] * b.values[k];
    return encode(sum, format, Rounding::Nearest);
  }
  const double scale = power_of_two(kKeptBits - top);
  std::int64_t units = static_cast<std::int32_t>(addend * scale);
  for (unsigned k = 0; k < Terms; ++k) units += static_cast<std::int32_t>(a.values[k] * b.values[k] * scale);
  sum = static_cast<double>(units) * power_of_two(top - kKeptBits);
  const std::uint32_t bits = encode(sum, format, in_halves ? Rounding::Nearest : Rounding::Zero);
  return bits == format.sign_bit() ? 0 : bits;
}

std::uint32_t fused_sum(unsigned terms, Factors::Row a, Factors::Row b, double addend, bool in_halves) {
  if (terms == 16) return fused_sum<16>(a, b, addend, in_halves);
  return terms == 8 ? fused_sum<8>(a, b, addend, in_halves) : fused_sum<4>(a, b, addend, in_halves);
}

void multiply_on_tensor_cores(const Product& product, DenseOperands& operands) {
  const FloatFormat format = format_of(product.a);
  const Factors left(operands.a, operands.rows * operands.depth, format, format);
  const Factors right(operands.b, operands.b_rows * operands.depth, format, format);
  const bool in_halves = product.c == Element::F16 && product.d == Element::F16;
  // wmma takes two instructions for tf32.
  const unsigned terms = product.is_wmma && product.a == Element::TF32 ? 4 : operands.depth;
  for_each_sum(operands, [&](std::uint64_t& sum, unsigned a, unsigned b) {
    double addend = product.c == Element::F16 ? decode(sum, kHalf) : decode(sum, kSingle);
    for (unsigned k = 0; k < operands.depth; k += terms) {
      if (k != 0) addend = decode(sum, kSingle);
      sum = fused_sum(terms, left.from(a + k), right.from(b + k), addend, in_halves);
    }
    if (product.d == Element::F16 && !in_halves) sum = encode(decode(sum, kSingle), kHalf, Rounding::Nearest);
  });
}

/// Brings the first two elements of every four to the front half of their row.
void separate_pairs(Dense& matrix, unsigned rows, unsigned depth) {
  std::array<std::uint64_t, 32> separated{};
  for (unsigned row = 0; row < rows; ++row) {
    for (unsigned k = 0; k < depth; ++k)
      separated[k / 2 % 2 * depth / 2 + k / 4 * 2 + k % 2] = matrix[row * depth + k];
    std::copy_n(separated.begin(), depth, &matrix[row * depth]);
  }
}

/// Each register's low and high pair of bytes are widened to halves for an instruction of their own, and C
/// is added afterwards.
void multiply_8_bit_floats(const Product& product, DenseOperands& operands) {
  separate_pairs(operands.a, operands.rows, operands.depth);
  separate_pairs(operands.b, operands.b_rows, operands.depth);
  const Factors left(operands.a, operands.rows * operands.depth, format_of(product.a), kHalf);
  const Factors right(operands.b, operands.b_rows * operands.depth, format_of(product.b), kHalf);
  const FloatFormat format = format_of(product.d);
  const unsigned terms = operands.depth / 2;
  for_each_sum(operands, [&](std::uint64_t& sum, unsigned a, unsigned b) {
    double dot = 0;
    for (const unsigned k : {0U, terms})
      dot = decode(fused_sum(terms, left.from(a + k), right.from(b + k), dot, product.d == Element::F16),
                   format);
    sum = encode(dot + decode(sum, format), format, Rounding::Nearest);
  });
}

/// Since sm_80 this shape is ordinary single-precision code. Products of halves are exact in it.
void multiply_fourfold(const Product& product, DenseOperands& operands) {
  for_each_sum(operands, [&](std::uint64_t& sum, unsigned a, unsigned b) {
    const auto term = [&](unsigned k) {
      return static_cast<float>(decode(operands.a[a + k], kHalf) * decode(operands.b[b + k], kHalf));
    };
    const double addend = decode(sum, format_of(product.c));
    if (product.d == Element::F16) {
      const float total = static_cast<float>(addend) + (term(0) + term(1)) + (term(2) + term(3));
      sum = encode(total, kHalf, Rounding::Nearest);
    } else {
      sum = encode(0.0F + term(0) + term(1) + term(2) + term(3) + addend, kSingle, Rounding::Nearest);
    }
  });
}

}  // namespace

void multiply_small_floats(const Product& product, DenseOperands& operands) {
  if (product.is_fourfold())
    multiply_fourfold(product, operands);
  else if (bits_of(product.a) == 8)
    multiply_8_bit_floats(product, operands);
  else
    multiply_on_tensor_cores(product, operands);
}

}  // namespace kernscope::core::emulator::matrix
