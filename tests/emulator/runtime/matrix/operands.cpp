#include "tests/emulator/runtime/matrix/operands.hpp"

#include <algorithm>
#include <array>
#include <map>

namespace kernscope::core::test::matrix {
namespace {

std::uint64_t mix(std::uint64_t bits) {
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  return bits ^ bits >> 31;
}

/// The standard distributions differ between libraries.
struct Random {
  std::uint64_t bits() { return mix(state += 0x9e3779b97f4a7c15); }
  int between(int least, int most) { return least + static_cast<int>(bits() % (most - least + 1)); }
  bool percent(int chance) { return between(0, 99) < chance; }

  std::uint64_t state;
};

/// What exponents are counted from. The roots are for factors whose products lie near an end of the range.
enum class Near : std::uint8_t { One, Least, Greatest, RootOfLeast, RootOfGreatest };
enum class Fraction : std::uint8_t { Random, TwoBits, Shifted, Zero };

struct Distribution {
  Near near = Near::One;
  int least = -2;
  int most = 2;
  int zeros = 0;  ///< In percent, as are the next two.
  int negatives = 50;
  int non_finites = 0;
  Fraction fraction = Fraction::Random;
};

struct Trial {
  Distribution factors;
  Distribution addends;
};

constexpr Distribution kAnyFinite{Near::Least, 0, 2046};
constexpr Distribution kZeros{.zeros = 100};
constexpr std::array<Trial, 16> kTrials{{
    {},
    {{.fraction = Fraction::TwoBits}, {.fraction = Fraction::TwoBits}},  // Exact, and often cancelling.
    {{Near::One, -12, 5}, {Near::One, -12, 5}},
    {kAnyFinite, kAnyFinite},
    {{Near::One, -14, 6, 60}, {Near::One, -14, 6, 60}},
    {{Near::One, 0, 0, 0, 0}, {Near::One, 0, 0, 0, 0}},                      // The most carries.
    {{Near::One, -8, 1, 90, 50, 0, Fraction::TwoBits}, {Near::One, -8, 1}},  // Ties.
    {{Near::One, -14, 2, 50}, kZeros},
    {{.zeros = 93}, {.zeros = 93, .negatives = 90}},  // The signs of zeros.
    {{.zeros = 20, .non_finites = 4}, {.non_finites = 10}},
    {{Near::Least, -2, 3, 30, 50, 0, Fraction::Shifted}, {Near::Least, -2, 3, 30}},
    {{Near::Least, -20, 20, 50, 50, 0, Fraction::Shifted}, {Near::One, -24, 0, 50}},
    {{Near::RootOfLeast, -8, 1, 20}, {Near::Least, -2, 3, 50}},
    {{Near::RootOfLeast, -7, -4}, kZeros},  // Terms are aligned to the least exponent that can be.
    {{Near::RootOfLeast, -20, -4, 50, 30, 0, Fraction::Zero}, kZeros},  // Ties that only the last bit breaks.
    {{Near::RootOfGreatest, -3, 1, 30}, {Near::Greatest, -2, 0, 30}},
}};

struct Format {
  int exponent_bits;
  int fraction_bits;
};

std::uint64_t draw_float(Random& random, const Distribution& from, Format format) {
  const int bias = (1 << (format.exponent_bits - 1)) - 1;
  const std::array origins{bias, 0, 2 * bias, bias / 2, bias + bias / 2};
  const int origin = origins[static_cast<int>(from.near)];
  int exponent = random.between(origin + from.least, std::min(origin + from.most, 2 * bias));
  std::uint64_t fraction = random.bits() >> (64 - format.fraction_bits);
  if (from.fraction == Fraction::TwoBits) fraction &= std::uint64_t{3} << (format.fraction_bits - 2);
  if (from.fraction == Fraction::Shifted) fraction >>= random.between(0, format.fraction_bits);
  if (from.fraction == Fraction::Zero)
    fraction = exponent > 0 ? 0 : std::uint64_t{1} << std::max(format.fraction_bits - 1 + exponent, 0);
  if (random.percent(from.non_finites)) {
    exponent = 2 * bias + 1;
    fraction >>= random.percent(60) ? 63 : random.between(0, format.fraction_bits);
  }
  const std::uint64_t magnitude =
      static_cast<std::uint64_t>(std::max(exponent, 0)) << format.fraction_bits | fraction;
  const std::uint64_t sign = random.percent(from.negatives) ? 1 : 0;
  return sign << (format.exponent_bits + format.fraction_bits) | (random.percent(from.zeros) ? 0 : magnitude);
}

void fill_floats(Random& random, const Distribution& from, Format format, std::span<std::uint32_t> words) {
  const unsigned bits = 1 + format.exponent_bits + format.fraction_bits;
  for (unsigned at = 0; at < 32 * words.size(); at += bits) {
    const std::uint64_t value = draw_float(random, from, format);
    words[at / 32] |= value << at % 32;
    if (bits == 64) words[at / 32 + 1] = value >> 32;
  }
}

void fill_operand(Random& random, const std::string& type, bool is_addend, unsigned trial,
                  std::span<std::uint32_t> words) {
  static const std::map<std::string, Format> formats{{"f16", {5, 10}}, {"bf16", {8, 7}},  {"tf32", {8, 23}},
                                                     {"f32", {8, 23}}, {"f64", {11, 52}}, {"e4m3", {4, 3}},
                                                     {"e5m2", {5, 2}}};
  if (const auto format = formats.find(type); format != formats.end()) {
    fill_floats(random, is_addend ? kTrials.at(trial).addends : kTrials.at(trial).factors, format->second,
                words);
    return;
  }
  // Later trials start ever further from where a sum overflows.
  const int reach = 1 << (6 * trial);
  for (std::uint32_t& word : words)
    word = is_addend && trial > 0 ? 0x80000000 + random.between(-reach, reach) : random.bits();
}

}  // namespace

unsigned float_trials() { return kTrials.size(); }

void fill_region(const Form& form, unsigned trial, std::span<std::uint32_t> region) {
  Random random{trial};
  for (const char letter : form.name) random.state = mix(random.state + letter);
  if (form.operands.empty()) {
    for (std::uint32_t& word : region) word = random.bits();
    return;
  }
  for (unsigned lane = 0; lane < 32; ++lane) {
    unsigned first = lane * kOperandBytes / 4;
    for (const Registers& operand : form.operands) {
      fill_operand(random, operand.type, &operand == &form.operands.back(), trial,
                   region.subspan(first, operand.words));
      first += operand.words;
    }
  }
}

std::uint64_t digest_of(std::span<const std::uint32_t> words, std::uint64_t seed) {
  for (const std::uint32_t word : words) seed = mix(seed + word + 1);
  return seed;
}

}  // namespace kernscope::core::test::matrix
