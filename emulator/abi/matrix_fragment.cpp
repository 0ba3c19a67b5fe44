#include "emulator/abi/matrix_fragment.hpp"

#include <algorithm>
#include <span>

namespace kernscope::core::emulator::matrix {
namespace {

constexpr Cell down(unsigned rows) { return {rows, 0}; }
constexpr Cell across(unsigned columns) { return {0, columns}; }

Cell sum_of_steps(std::span<const Cell> steps, unsigned number) {
  Cell cell;
  for (; number != 0; number &= number - 1) cell = cell + steps[std::countr_zero(number)];
  return cell;
}

/// Doubles the elements of each lane.
void add_step(Fragment& fragment, Cell step) {
  fragment.element_steps[std::countr_zero(fragment.elements)] = step;
  fragment.elements *= 2;
  fragment.words = fragment.distinct_words();
}

Fragment quarter_fragment(Element element, Cell lane_1, Cell lane_2, std::initializer_list<Cell> steps) {
  Fragment fragment{element, {lane_1, lane_2, down(8), down(16), down(4)}};
  for (const Cell step : steps) add_step(fragment, step);
  return fragment;
}

Fragment quarter_factor(bool is_transposed) {
  return is_transposed ? quarter_fragment(Element::F16, across(1), across(2), {down(1), down(2)})
                       : quarter_fragment(Element::F16, down(1), down(2), {across(1), across(2)});
}

Fragment quarter_accumulator(Element element) {
  return element == Element::F16
             ? quarter_fragment(element, down(1), down(2), {across(1), across(2), across(4)})
             : quarter_fragment(element, down(1), across(2), {across(1), down(2), across(4)});
}

}  // namespace

Cell Fragment::lane_cell(unsigned lane) const { return sum_of_steps(lane_steps, lane); }
Cell Fragment::element_cell(unsigned index) const { return sum_of_steps(element_steps, index); }

Fragment tiled_fragment(Role role, Dimensions size, Element element, bool is_wmma) {
  const bool is_accumulator = role == Role::Accumulator;
  // The hardware computes m8n32 as the transpose of m32n8.
  const bool is_transposed = is_accumulator && size.n > size.m;
  const auto next_line = is_transposed ? across : down;
  const auto along_line = is_transposed ? down : across;
  const unsigned lines = role == Role::B || is_transposed ? size.n : size.m;
  const unsigned length = is_accumulator ? std::min(size.m, size.n) : size.k;
  const unsigned run = is_accumulator ? 2 : std::max(32 / bits_of(element), 1U);

  Fragment fragment{element,
                    {along_line(run), along_line(2 * run), next_line(1), next_line(2), next_line(4)}};
  for (unsigned step = 1; step < run; step *= 2) add_step(fragment, along_line(step));
  // One hardware instruction takes 16 lines of its first factor and its accumulator, and 8 of its second.
  const unsigned lines_at_once = role == Role::B && size.n <= size.m ? 8 : std::min(lines, 16U);
  if (lines_at_once == 16) add_step(fragment, next_line(8));
  for (unsigned step = 4 * run; step < length; step *= 2) add_step(fragment, along_line(step));
  for (unsigned step = lines_at_once; step < lines; step *= 2) add_step(fragment, next_line(step));
  fragment.words = is_wmma && element == Element::F16 && !is_accumulator ? 8 : fragment.distinct_words();
  return fragment;
}

ProductFragments fragments_of(const Product& product) {
  if (product.is_fourfold()) {
    return {quarter_factor(product.a_is_column_major), quarter_factor(product.b_is_row_major),
            quarter_accumulator(product.c), quarter_accumulator(product.d)};
  }
  const auto tiled = [&](Role role, Element element) {
    return tiled_fragment(role, product.size, element, product.is_wmma);
  };
  return {tiled(Role::A, product.a), tiled(Role::B, product.b), tiled(Role::Accumulator, product.c),
          tiled(Role::Accumulator, product.d)};
}

}  // namespace kernscope::core::emulator::matrix
