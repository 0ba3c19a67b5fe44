#include "emulator/runtime/matrix/multiply.hpp"
#include "emulator/runtime/matrix/small_floats.hpp"

namespace kernscope::core::emulator::matrix {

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

}  // namespace kernscope::core::emulator::matrix
