#include "emulator/runtime/matrix/product.hpp"

#include <algorithm>

#include "emulator/abi/matrix_fragment.hpp"
#include "emulator/runtime/matrix/multiply.hpp"
#include "emulator/runtime/matrix/tensor_core.hpp"

namespace kernscope::core::emulator::matrix {
namespace {

/// Where each element of a fragment lies in a Dense.
class Placement {
 public:
  Placement(const Fragment& fragment, unsigned row_length)
      : fragment_(fragment), packing_(fragment.element == Element::B1 ? 32 : 1), row_length_(row_length) {
    for (unsigned bit = 1; bit < kWarpSize; bit *= 2) {
      const unsigned step = index_of(fragment.lane_cell(bit));
      for (unsigned lane = 0; lane < bit; ++lane) lane_index_[bit + lane] = lane_index_[lane] + step;
    }
  }

  /// `row_of(word)` gives the lanes' values of one of the fragment's words.
  template <class RowOf>
  void gather(RowOf row_of, Dense& matrix) const {
    for_each_element([&](unsigned index, unsigned word, unsigned shift, unsigned bits) {
      const WarpWords::Lanes low = row_of(word);
      const std::uint32_t mask = UINT32_MAX >> (32 - std::min(bits, 32U));
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        matrix[index + lane_index_[lane]] = low[lane] >> shift & mask;
      if (bits < 64) return;
      const WarpWords::Lanes high = row_of(word + 1);
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        matrix[index + lane_index_[lane]] |= std::uint64_t{high[lane]} << 32;
    });
  }

  template <class RowOf>
  void scatter(const Dense& matrix, RowOf row_of) const {
    for_each_element([&](unsigned index, unsigned word, unsigned shift, unsigned bits) {
      for (unsigned part = 0; part * 32 < bits; ++part) {
        const WarpWords::Lanes row = row_of(word + part);
        for (unsigned lane = 0; lane < kWarpSize; ++lane) {
          const auto value = static_cast<std::uint32_t>(matrix[index + lane_index_[lane]] >> (32 * part));
          row[lane] = shift == 0 ? value : row[lane] | value << shift;
        }
      }
    });
  }

 private:
  [[nodiscard]] unsigned index_of(Cell cell) const { return cell.row * row_length_ + cell.column / packing_; }

  template <class Visitor>
  void for_each_element(Visitor visit) const {
    const unsigned bits = bits_of(fragment_.element);
    for (unsigned i = 0; i < fragment_.elements; i += packing_)
      visit(index_of(fragment_.element_cell(i)), i * bits / 32, i * bits % 32, bits * packing_);
  }

  const Fragment& fragment_;
  unsigned packing_;
  unsigned row_length_;
  std::array<unsigned, kWarpSize> lane_index_{};
};

template <class RowOf>
void gather_operands(const ProductFragments& fragments, RowOf row_of, DenseOperands& operands) {
  const auto from = [&](unsigned first) { return [=](unsigned word) { return row_of(first + word); }; };
  const unsigned a_words = fragments.a.distinct_words();
  Placement(fragments.a, operands.depth).gather(from(0), operands.a);
  Placement(fragments.b, operands.depth).gather(from(a_words), operands.b);
  Placement(fragments.c, operands.columns).gather(from(a_words + fragments.b.distinct_words()), operands.sum);
}

bool has_unwritten_inputs(const ProductFragments& fragments, const WarpWords& words) {
  std::uint32_t any = 0;
  const unsigned count = fragments.a.distinct_words() + fragments.b.distinct_words() + fragments.c.words;
  for (unsigned word = 0; word < count; ++word) {
    for (const std::uint32_t bits : words.unwritten_input(word)) any |= bits;
  }
  return any != 0;
}

/// An element of D is unwritten if anything that goes into it is.
void spread_unwritten(const Product& product, const ProductFragments& fragments, const WarpWords& words) {
  if (!has_unwritten_inputs(fragments, words)) {
    for (unsigned word = 0; word < fragments.d.words; ++word)
      std::ranges::fill(words.unwritten_output(word), 0);
    return;
  }
  DenseOperands values(product);
  gather_operands(fragments, [&](unsigned word) { return words.input(word); }, values);
  DenseOperands unwritten(product);
  gather_operands(fragments, [&](unsigned word) { return words.unwritten_input(word); }, unwritten);
  // Padding one factor with zeros is enough for integers, but garbage in a float may be a NaN.
  const bool zero_absorbs = is_integer(product.a) && !product.exclusive_or;
  const std::uint64_t whole_element = UINT64_MAX >> (64 - bits_of(product.d));
  for_each_sum(unwritten, [&](std::uint64_t& sum, unsigned a, unsigned b) {
    for (unsigned k = 0; k < unwritten.depth; ++k) {
      const std::uint64_t left = unwritten.a[a + k];
      const std::uint64_t right = unwritten.b[b + k];
      if (!zero_absorbs || ((left | values.a[a + k]) != 0 && (right | values.b[b + k]) != 0))
        sum |= left | right;
    }
    if (sum != 0) sum = whole_element;
  });
  Placement(fragments.d, unwritten.columns).scatter(unwritten.sum, [&](unsigned word) {
    return words.unwritten_output(word);
  });
}

}  // namespace

void perform_product(std::uint32_t form, const WarpWords& words) {
  const Product product = product_of(form);
  const ProductFragments fragments = fragments_of(product);
  if (words.tracks_definedness()) spread_unwritten(product, fragments, words);
  if (!is_integer(product.a) && product.a != Element::F64 && !product.is_fourfold()) {
    multiply_on_tensor_cores(form, words);
    return;
  }
  DenseOperands operands(product);
  gather_operands(fragments, [&](unsigned word) { return words.input(word); }, operands);
  if (is_integer(product.a))
    multiply_integers(product, operands);
  else if (product.a == Element::F64)
    multiply_doubles(product, operands);
  else
    multiply_fourfold(product, operands);
  Placement(fragments.d, operands.columns).scatter(operands.sum, [&](unsigned word) {
    return words.output(word);
  });
}

}  // namespace kernscope::core::emulator::matrix
