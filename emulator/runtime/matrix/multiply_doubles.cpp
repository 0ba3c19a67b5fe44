#include <cfenv>
#include <cmath>

#include "emulator/runtime/matrix/multiply.hpp"

namespace kernscope::core::emulator::matrix {
namespace {

constexpr std::uint64_t kQuietBit = std::uint64_t{1} << 51;
constexpr std::uint64_t kDefaultNan = 0xfff8000000000000;

bool is_nan(std::uint64_t bits) { return std::isnan(std::bit_cast<double>(bits)); }

std::uint64_t multiply_add(std::uint64_t a, std::uint64_t b, std::uint64_t c) {
  const double sum = std::fma(std::bit_cast<double>(a), std::bit_cast<double>(b), std::bit_cast<double>(c));
  if (!std::isnan(sum)) return std::bit_cast<std::uint64_t>(sum);
  for (const std::uint64_t operand : {b, c, a}) {
    if (is_nan(operand)) return operand | kQuietBit;
  }
  return kDefaultNan;
}

}  // namespace

void multiply_doubles(const Product& product, DenseOperands& operands) {
  constexpr std::array kModes{FE_TONEAREST, FE_TOWARDZERO, FE_DOWNWARD, FE_UPWARD};
  const int usual_mode = std::fegetround();
  std::fesetround(kModes[static_cast<std::size_t>(product.rounding)]);
  for_each_sum(operands, [&](std::uint64_t& sum, unsigned a, unsigned b) {
    for (unsigned k = 0; k < operands.depth; ++k)
      sum = multiply_add(operands.a[a + k], operands.b[b + k], sum);
  });
  std::fesetround(usual_mode);
}

}  // namespace kernscope::core::emulator::matrix
