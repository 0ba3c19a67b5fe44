// What one tensor-core instruction does for one element: the products are exact, every term is aligned to the
// greatest exponent among them and cut short 25 bits below it, and their exact sum is then rounded once.
// Here that is done for 16 elements at a time.

#include "emulator/runtime/matrix/tensor_core.hpp"

#include <cstring>
#include <map>
#include <vector>

#include "emulator/abi/matrix_fragment.hpp"
#include "emulator/runtime/matrix/small_floats.hpp"
#include "emulator/runtime/state/host_vectors.hpp"

namespace kernscope::core::emulator::matrix {
namespace {

constexpr int kKeptBits = 25;
constexpr int kLeastSingleAlignment = -133;
constexpr int kLeastHalfAlignment = -21;
/// Low enough that a zero factor never decides the alignment.
constexpr int kZeroExponent = -500;
/// High enough that an infinity or a NaN always does.
constexpr int kSpecialExponent = 1024;
constexpr unsigned kMostElements = 512;

// Each holds a row of 16 columns, or two of 8.
constexpr unsigned kWidth = 16;
using Floats [[gnu::vector_size(4 * kWidth)]] = float;
using Numbers [[gnu::vector_size(4 * kWidth)]] = std::int32_t;

using Bits = std::array<std::uint32_t, kMostElements>;
using Places = std::vector<std::uint16_t>;

/// For each element of a matrix, row by row, its index among those of the fragment's words.
struct Layout {
  explicit Layout(const Product& form) : product(form), fragments(fragments_of(form)) {
    const Dimensions& size = form.size;
    // A register's low and high pair of bytes go into an instruction each.
    const auto turn = [&](unsigned k) {
      return bits_of(form.a) == 8 ? k / 2 % 2 * size.k / 2 + k / 4 * 2 + k % 2 : k;
    };
    a = places_of(fragments.a, [&](Cell cell) { return cell.row * size.k + turn(cell.column); });
    b = places_of(fragments.b, [&](Cell cell) { return turn(cell.column) * size.n + cell.row; });
    c = places_of(fragments.c, [&](Cell cell) { return cell.row * size.n + cell.column; });
    d = places_of(fragments.d, [&](Cell cell) { return cell.row * size.n + cell.column; });
  }

  template <class IndexOf>
  static Places places_of(const Fragment& fragment, const IndexOf& index_of) {
    const unsigned in_word = 32 / bits_of(fragment.element);
    Places places(std::size_t{fragment.elements} * kWarpSize);
    for (unsigned i = 0; i < fragment.elements; ++i) {
      for (unsigned lane = 0; lane < kWarpSize; ++lane)
        places[index_of(fragment.lane_cell(lane) + fragment.element_cell(i))] =
            (i / in_word * kWarpSize + lane) * in_word + i % in_word;
    }
    return places;
  }

  Product product;
  ProductFragments fragments;
  Places a, b, c, d;
};

const Layout& layout_of(std::uint32_t form) {
  thread_local std::map<std::uint32_t, Layout> layouts;
  const auto known = layouts.find(form);
  return known != layouts.end() ? known->second : layouts.emplace(form, product_of(form)).first->second;
}

template <class Word>
[[gnu::always_inline]] inline void gather_as(const WarpWords& words, unsigned first, const Places& places,
                                             Bits& bits) {
  constexpr unsigned kInRow = 4 * kWarpSize / sizeof(Word);
  std::array<Word, kMostElements> elements;
  for (unsigned word = 0; word < places.size() / kInRow; ++word)
    std::memcpy(&elements[word * kInRow], words.input(first + word).data(), 4 * kWarpSize);
#pragma clang loop vectorize(disable) unroll_count(8)
  for (std::size_t i = 0; i < places.size(); ++i) bits[i] = elements[places[i]];
}

[[gnu::always_inline]] inline void gather(const WarpWords& words, unsigned first, Element element,
                                          const Places& places, Bits& bits) {
  if (bits_of(element) == 8) gather_as<std::uint8_t>(words, first, places, bits);
  if (bits_of(element) == 16) gather_as<std::uint16_t>(words, first, places, bits);
  if (bits_of(element) == 32) gather_as<std::uint32_t>(words, first, places, bits);
}

template <class Word>
[[gnu::always_inline]] inline void scatter_as(const Bits& bits, const Places& places,
                                              const WarpWords& words) {
  constexpr unsigned kInRow = 4 * kWarpSize / sizeof(Word);
  std::array<Word, kMostElements> elements;
#pragma clang loop vectorize(disable) unroll_count(8)
  for (std::size_t i = 0; i < places.size(); ++i) elements[places[i]] = bits[i];
  for (unsigned word = 0; word < places.size() / kInRow; ++word)
    std::memcpy(words.output(word).data(), &elements[word * kInRow], 4 * kWarpSize);
}

/// Numbers as a significand below 2 and an exponent. Products of factors' significands are exact in a float.
struct Split {
  /// The tensor core gets them in the format `widened`.
  [[gnu::always_inline]] Split(const Bits& bits, unsigned count, FloatFormat stored, FloatFormat widened) {
    const float last_place = 1.0F / static_cast<float>(1U << stored.fraction_bits);
    const std::uint32_t first_special = stored.has_infinity ? stored.infinity() : stored.sign_bit() - 1;
    for (unsigned i = 0; i < count; ++i) {
      const std::uint32_t magnitude = bits[i] >> stored.ignored_bits & (stored.sign_bit() - 1);
      const int field = std::max(static_cast<int>(magnitude >> stored.fraction_bits), 1);
      const auto units = static_cast<std::int32_t>(magnitude - ((field - 1U) << stored.fraction_bits));
      auto significand = std::bit_cast<std::uint32_t>(static_cast<float>(units) * last_place);
      // A subnormal is normalised as far as the wider format lets it be.
      const int shift = std::min(kSingle.bias() - static_cast<int>(significand >> kSingle.fraction_bits),
                                 field - stored.bias() - widened.least_exponent());
      significand = units == 0 ? 0 : significand + (shift << kSingle.fraction_bits);
      const bool is_special = magnitude >= first_special;
      if (is_special)
        significand = magnitude == stored.infinity() ? kSingle.infinity() : kSingle.sign_bit() - 1;
      const bool is_negative = (bits[i] >> stored.ignored_bits & stored.sign_bit()) != 0;
      significands[i] = std::bit_cast<float>(significand | (is_negative ? kSingle.sign_bit() : 0));
      exponents[i] = units == 0 ? kZeroExponent : field - stored.bias() - shift;
      if (is_special) exponents[i] = kSpecialExponent;
    }
  }

  alignas(64) std::array<float, kMostElements> significands;
  alignas(64) std::array<std::int32_t, kMostElements> exponents;
};

/// Element `k` of the rows of A, or the columns of B, for the sums from `first` on.
template <unsigned Columns, class Vector, class Number>
[[gnu::always_inline]] inline void spread_a(Vector& into, const Number* a, unsigned depth, unsigned first,
                                            unsigned k) {
  const unsigned row = first / Columns;
  into = Vector{} + a[row * depth + k];
  if constexpr (Columns < kWidth) {
    const Vector next = Vector{} + a[(row + 1) * depth + k];
    into = __builtin_shufflevector(into, next, 0, 0, 0, 0, 0, 0, 0, 0, 16, 16, 16, 16, 16, 16, 16, 16);
  }
}

template <unsigned Columns, class Vector, class Number>
[[gnu::always_inline]] inline void spread_b(Vector& into, const Number* b, unsigned first, unsigned k) {
  std::memcpy(&into, b + k * Columns + first % Columns, sizeof into);
  if constexpr (Columns < kWidth)
    into = __builtin_shufflevector(into, into, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7);
}

/// One instruction: the terms from `first_term` on are added to `sums`, which go from one format to another.
struct Step {
  const Split& a;
  const Split& b;
  Dimensions size;
  unsigned first_term;
  unsigned terms;
  FloatFormat from;
  FloatFormat to;
};

template <unsigned Columns>
[[gnu::always_inline]] inline void add_terms(const Step& step, Bits& sums) {
  const auto& [a, b, size, first_term, terms, from, to] = step;
  const bool in_halves = to.fraction_bits == kHalf.fraction_bits;
  const unsigned count = size.m * Columns;
  const Split addends(sums, count, from, to);
  alignas(64) std::array<double, kMostElements> totals;
  for (unsigned first = 0; first < count; first += kWidth) {
    const auto exponent_at = [&](Numbers& exponent, unsigned k) __attribute__((always_inline)) {
      Numbers other;
      spread_a<Columns>(exponent, a.exponents.data(), size.k, first, k);
      spread_b<Columns>(other, b.exponents.data(), first, k);
      exponent += other;  // A product is not normalised.
    };
    const auto product_at = [&](Floats& product, unsigned k) __attribute__((always_inline)) {
      Floats other;
      spread_a<Columns>(product, a.significands.data(), size.k, first, k);
      spread_b<Columns>(other, b.significands.data(), first, k);
      product *= other;
    };
    Floats significand;
    Numbers exponent;
    std::memcpy(&significand, &addends.significands[first], sizeof significand);
    std::memcpy(&exponent, &addends.exponents[first], sizeof exponent);
    Numbers top = __builtin_elementwise_max(
        exponent, Numbers{} + (in_halves ? kLeastHalfAlignment : kLeastSingleAlignment));
    for (unsigned k = first_term; k < first_term + terms; ++k) {
      Numbers own;
      exponent_at(own, k);
      top = __builtin_elementwise_max(top, own);
    }

    // Only infinities and NaNs reach so high. They alone then decide the sum.
    const Numbers is_special = top > 2 * kSingle.bias();
    const Numbers bias = kKeptBits + kSingle.bias() - top;
    Floats plain = significand;
    for (unsigned k = first_term; __builtin_reduce_or(is_special) != 0 && k < first_term + terms; ++k) {
      Floats product;
      product_at(product, k);
      plain += product;
    }
    std::array<Numbers, 2> units{};  // Together they could overflow.
    const auto add_to = [&](Numbers& part) __attribute__((always_inline)) {
      const Numbers scale = __builtin_elementwise_max(exponent + bias, Numbers{}) << kSingle.fraction_bits;
      part +=
          __builtin_convertvector(is_special ? 0 : significand * __builtin_bit_cast(Floats, scale), Numbers);
    };
    add_to(units[0]);
    for (unsigned k = first_term; k < first_term + terms; k += 2) {
      for (const unsigned odd : {0, 1}) {
        exponent_at(exponent, k + odd);
        product_at(significand, k + odd);
        add_to(units[odd]);
      }
    }
    using Doubles [[gnu::vector_size(8 * kWidth)]] = double;
    using Longs [[gnu::vector_size(8 * kWidth)]] = std::int64_t;
    const Doubles unit =
        __builtin_bit_cast(Doubles, __builtin_convertvector(top + (1023 - kKeptBits), Longs) << 52);
    const Doubles exact =
        (__builtin_convertvector(units[0], Doubles) + __builtin_convertvector(units[1], Doubles)) * unit;
    const Doubles total =
        __builtin_convertvector(is_special, Longs) ? __builtin_convertvector(plain, Doubles) : exact;
    std::memcpy(&totals[first], &total, sizeof total);
  }
  const FloatFormat format = to;
  for (unsigned i = 0; i < count; ++i) {
    const std::uint32_t bits = encode(totals[i], format, in_halves ? Rounding::Nearest : Rounding::Zero);
    sums[i] = bits == format.sign_bit() ? 0 : bits;
  }
}

[[gnu::always_inline]] inline void multiply(const Layout& layout, const WarpWords& words) {
  const Product& product = layout.product;
  const Dimensions& size = product.size;
  const bool is_8_bit = bits_of(product.a) == 8;
  const unsigned a_words = layout.fragments.a.distinct_words();
  Bits bits;
  gather(words, 0, product.a, layout.a, bits);
  const Split a(bits, size.m * size.k, format_of(product.a), is_8_bit ? kHalf : format_of(product.a));
  gather(words, a_words, product.b, layout.b, bits);
  const Split b(bits, size.n * size.k, format_of(product.b), is_8_bit ? kHalf : format_of(product.b));
  gather(words, a_words + layout.fragments.b.distinct_words(), product.c, layout.c, bits);

  const FloatFormat result = format_of(product.d);
  const bool in_halves = product.d == Element::F16 && product.c == Element::F16;
  Step step{a, b, size, 0, size.k, format_of(product.c), in_halves ? kHalf : kSingle};
  // wmma takes two instructions for tf32. So do 8-bit floats, whose C is added afterwards.
  if (is_8_bit) step.terms = size.k / 2;
  if (product.is_wmma && product.a == Element::TF32) step.terms = 4;
  Bits dots;
  if (is_8_bit) dots = {};
  for (; step.first_term < size.k; step.first_term += step.terms, step.from = step.to) {
    Bits& sums = is_8_bit ? dots : bits;
    if (size.n == 8) add_terms<8>(step, sums);
    if (size.n == 16) add_terms<16>(step, sums);
    if (size.n == 32) add_terms<32>(step, sums);
  }
  for (unsigned i = 0; is_8_bit && i < layout.d.size(); ++i)
    bits[i] = encode(decode(dots[i], result) + decode(bits[i], result), result, Rounding::Nearest);
  if (product.d != Element::F16) {
    scatter_as<std::uint32_t>(bits, layout.d, words);
    return;
  }
  for (unsigned i = 0; !in_halves && i < layout.d.size(); ++i)
    bits[i] = encode(decode(bits[i], kSingle), kHalf, Rounding::Nearest);
  scatter_as<std::uint16_t>(bits, layout.d, words);
}

}  // namespace

void multiply_on_tensor_cores(std::uint32_t form, const WarpWords& words) {
  const Layout& layout = layout_of(form);
  with_host_vectors([&]() __attribute__((always_inline)) { multiply(layout, words); });
}

}  // namespace kernscope::core::emulator::matrix
