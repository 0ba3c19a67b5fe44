#pragma once

#include <array>
#include <cstdint>

#include "emulator/abi/matrix_forms.hpp"

namespace kernscope::core::emulator::matrix {

/// A whole matrix, row by row, with the bits of one element in each entry. Single bits stay 32 to an entry.
using Dense = std::array<std::uint64_t, 1024>;

/// A product's operands, out of their fragments.
struct DenseOperands {
  explicit DenseOperands(const Product& product)
      : rows(product.is_fourfold() ? 4 * product.size.m : product.size.m),
        columns(product.size.n),
        depth(product.a == Element::B1 ? product.size.k / 32 : product.size.k),
        b_rows(product.is_fourfold() ? 4 * columns : columns) {}

  /// The row of `b` that goes into the first column of a row of the result.
  [[nodiscard]] unsigned first_b_row(unsigned row) const { return b_rows == columns ? 0 : row / 8 * 8; }

  unsigned rows;
  unsigned columns;
  unsigned depth;
  unsigned b_rows;
  Dense a;
  Dense b;    ///< Transposed.
  Dense sum;  ///< C at first, and then D.
};

/// Calls `visit(entry of the sum, index of its row of a, index of its row of b)` for each element of D.
template <class Visitor>
void for_each_sum(DenseOperands& operands, Visitor visit) {
  for (unsigned row = 0; row < operands.rows; ++row) {
    const unsigned first = operands.first_b_row(row);
    for (unsigned column = 0; column < operands.columns; ++column) {
      visit(operands.sum[row * operands.columns + column], row * operands.depth,
            (first + column) * operands.depth);
    }
  }
}

}  // namespace kernscope::core::emulator::matrix
