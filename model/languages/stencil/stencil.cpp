#include "model/languages/stencil/stencil.hpp"

#include <algorithm>
#include <cmath>

namespace kernscope::core::stencil {

double length_of(const Offset& offset) {
  return std::sqrt(
      static_cast<double>(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]));
}

void widen(Offset& depth, const Neighbourhood& neighbourhood) {
  for (const Offset& offset : neighbourhood.offsets) {
    for (std::size_t axis = 0; axis < depth.size(); ++axis)
      depth[axis] = std::max(depth[axis], std::abs(offset[axis]));
  }
}

bool Expression::has(Kind wanted, std::optional<std::size_t> of) const {
  return (kind == wanted && of.value_or(index) == index) ||
         std::ranges::any_of(operands, [&](const Expression& operand) { return operand.has(wanted, of); });
}

bool Stage::has(Expression::Kind kind, std::size_t index) const {
  return init.has(kind, index) ||
         std::ranges::any_of(terms, [&](const Term& term) { return term.expression.has(kind, index); });
}

bool Stage::reads(std::size_t grid) const {
  return has(Expression::Kind::AtPoint, grid) || has(Expression::Kind::AtNeighbour, grid) ||
         (boundary == Boundary::Copy && grid == copied_grid);
}

std::vector<std::size_t> Stencil::passed_tables() const {
  std::vector<std::size_t> passed;
  for (std::size_t table = 0; table < tables.size(); ++table) {
    if (tables[table].values.empty()) passed.push_back(table);
  }
  return passed;
}

}  // namespace kernscope::core::stencil
