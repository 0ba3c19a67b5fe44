#include <algorithm>

#include "emulator/runtime/matrix/multiply.hpp"

namespace kernscope::core::emulator::matrix {
namespace {

using Integers = std::array<std::int16_t, std::tuple_size_v<Dense>>;

void extend(const Dense& bits, unsigned count, Element element, Integers& factors) {
  const int sign = element == Element::S8 || element == Element::S4 ? 1 << (bits_of(element) - 1) : 0;
  for (unsigned i = 0; i < count; ++i)
    factors[i] = static_cast<std::int16_t>((static_cast<int>(bits[i]) ^ sign) - sign);
}

void count_bits(const Product& product, DenseOperands& operands) {
  for_each_sum(operands, [&](std::uint64_t& sum, unsigned a, unsigned b) {
    for (unsigned k = 0; k < operands.depth; ++k) {
      const std::uint64_t left = operands.a[a + k];
      const std::uint64_t right = operands.b[b + k];
      sum =
          static_cast<std::uint32_t>(sum + std::popcount(product.exclusive_or ? left ^ right : left & right));
    }
  });
}

}  // namespace

void multiply_integers(const Product& product, DenseOperands& operands) {
  if (product.a == Element::B1) {
    count_bits(product, operands);
    return;
  }
  Integers left;
  Integers right;
  extend(operands.a, operands.rows * operands.depth, product.a, left);
  extend(operands.b, operands.b_rows * operands.depth, product.b, right);
  for_each_sum(operands, [&](std::uint64_t& sum, unsigned a, unsigned b) {
    std::int32_t dot = 0;
    for (std::size_t k = 0; k < operands.depth; ++k) dot += left[a + k] * right[b + k];
    std::int64_t total = std::int64_t{dot} + static_cast<std::int32_t>(sum);
    if (product.saturates) total = std::clamp<std::int64_t>(total, INT32_MIN, INT32_MAX);
    sum = static_cast<std::uint32_t>(total);
  });
}

}  // namespace kernscope::core::emulator::matrix
