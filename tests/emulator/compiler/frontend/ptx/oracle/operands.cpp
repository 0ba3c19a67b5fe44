#include "tests/emulator/compiler/frontend/ptx/oracle/operands.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <functional>
#include <map>
#include <stdexcept>

namespace kernscope::core::oracle {
namespace {

constexpr std::uint64_t ones(unsigned count) { return count >= 64 ? UINT64_MAX : (1ULL << count) - 1; }

struct Random {
  std::uint64_t state = 0;
  std::size_t warp = 0;  ///< Of the thread that gets the value.

  std::uint64_t bits(unsigned count) {
    state = mix(state, 1);
    return state & ones(count);
  }
  unsigned below(std::size_t limit) { return bits(32) % limit; }
  int between(int least, int most) { return least + static_cast<int>(below(most - least + 1)); }
};

struct Kind {
  unsigned bits;
  Words edges;
  std::function<std::uint64_t(Random&)> draw;

  std::uint64_t pick(Random& random) const {
    return !edges.empty() && random.below(5) == 0 ? edges[random.below(edges.size())] : draw(random);
  }
};

/// Random bits, often ending at or next to a tie for some precision, or just short of a carry.
std::uint64_t pattern(Random& random, unsigned width) {
  const std::uint64_t bits = random.bits(width);
  const std::uint64_t tail = ones(random.below(width + 1));
  switch (random.below(6)) {
    case 0: return bits & ~tail;
    case 1: return ((bits & ~tail) + random.between(-1, 1)) & ones(width);
    case 2: return ones(width) & ~tail;
    default: return bits;
  }
}

Kind integers(unsigned width) {
  Words edges{0, 2, 3, 0x5555'5555'5555'5555 & ones(width)};
  for (const unsigned power : {1U, 7U, 8U, 15U, 16U, 23U, 24U, 31U, 32U, 63U}) {
    if (power >= width) break;
    for (const std::uint64_t edge : {ones(power), ones(power) + 1, ~ones(power), ~ones(power) + 1})
      edges.push_back(edge & ones(width));
  }
  return {width, edges, [width](Random& random) {
            const std::uint64_t size =
                pattern(random, random.below(2) == 0 ? width : random.between(1, width));
            return (random.below(3) == 0 ? 0 - size : size) & ones(width);
          }};
}

Kind divisors(unsigned width) {
  Kind kind = integers(width);
  std::erase(kind.edges, 0);
  kind.draw = [draw = kind.draw](Random& random) { return std::max<std::uint64_t>(draw(random), 1); };
  return kind;
}

/// Mostly where sums cancel, and where some format or integer type begins or ends.
int draw_exponent(Random& random, int bias) {
  constexpr std::array kLimits{-150, -149, -134, -127, -127, -126, -25, -24, -17, -15, -14, -10, -7,
                               -1,   6,    7,    8,    14,   15,   30,  31,  62,  63,  127, 128};
  switch (random.below(8)) {
    case 0: return random.between(-bias, bias);
    case 1: return random.between(-bias, 3 - bias);
    case 2: return random.between(-27, 65);
    case 3:
    case 4: return kLimits.at(random.below(kLimits.size()));
    default: return random.between(-3, 8);
  }
}

Kind reals(unsigned width, unsigned fraction_bits) {
  const int bias = static_cast<int>(ones(width - fraction_bits - 2));
  const std::uint64_t normal = 1ULL << fraction_bits;
  const std::uint64_t one = bias * normal;
  const std::uint64_t infinity = (2 * bias + 1) * normal;
  Words edges;
  // clang-format off
  for (const std::uint64_t size : Words{
           0, 1, normal / 2, normal - 1, normal, normal + 1, 2 * normal - 1, one - fraction_bits * normal - normal,
           one - normal, one - 2, one - 1, one, one + 1, one + normal / 2, one + normal, one + normal + normal / 4,
           infinity - 2 * normal, infinity - 1, infinity, infinity + 5, infinity + normal / 2 + normal / 8 + 3}) {
    // clang-format on
    edges.insert(edges.end(), {size, size | 1ULL << (width - 1)});
  }
  return {width, edges, [=](Random& random) {
            int exponent = draw_exponent(random, bias);
            if (exponent < -bias || exponent > bias) exponent = random.between(-bias, bias);
            const std::uint64_t sign = random.bits(1) << (width - 1);
            return sign | (exponent + bias) * normal | pattern(random, fraction_bits);
          }};
}

/// Every edge value meets another one in the other lane.
Kind pairs(const Kind& lane) {
  Words edges = lane.edges;
  for (std::size_t i = 0; i < edges.size(); ++i) edges[i] |= lane.edges[(i + 7) % edges.size()] << lane.bits;
  return {2 * lane.bits, edges, [lane](Random& random) {
            const std::uint64_t low = lane.pick(random);
            return low | lane.pick(random) << lane.bits;
          }};
}

/// Floats up to `limit`, and those that are not finite.
Kind angles(float limit) {
  Kind kind = reals(32, 23);
  const std::uint64_t most = std::bit_cast<std::uint32_t>(limit);
  std::erase_if(kind.edges,
                [&](std::uint64_t edge) { return (edge & ones(31)) > most && (edge >> 23 & 255) < 255; });
  kind.draw = [most](Random& random) {
    const std::uint64_t size = most - random.below(6 << 23);
    return size | random.bits(1) << 31;
  };
  return kind;
}

Kind range(int least, int most, Words edges = {}) {
  return {32, std::move(edges),
          [=](Random& random) { return static_cast<std::uint32_t>(random.between(least, most)); }};
}

/// Warps whose lanes all agree, nearly agree, or have few values between them.
Kind by_warp(unsigned width) {
  return {width, {}, [width](Random& random) {
            constexpr std::array kOdds{1U << 30, 32U, 2U, 1U};
            const bool differs = random.below(kOdds.at(random.warp % kOdds.size())) == 0;
            const std::uint64_t change = differs ? random.bits(2) : 0;
            return (mix(0, random.warp) ^ (change & 1) ^ (change >> 1) << (width - 1)) & ones(width);
          }};
}

const Kind& kind_named(std::string_view name) {
  static const auto kinds = [] {
    std::map<std::string, Kind, std::less<>> all{
        {"pred", {1, {}, [](Random& random) { return random.bits(1); }}},
        {"f16", reals(16, 10)},
        {"bf16", reals(16, 7)},
        {"f32", reals(32, 23)},
        {"f64", reals(64, 52)},
        {"f16x2", pairs(reals(16, 10))},
        {"bf16x2", pairs(reals(16, 7))},
        {"u16x2", pairs(integers(16))},
        {"s16x2", pairs(integers(16))},
        {"bytes", pairs(pairs(integers(8)))},
        {"f8x2", pairs(integers(8))},
        {"shift",
         range(0, 70, {0, 1, 8, 15, 16, 17, 31, 32, 33, 63, 64, 65, 255, 256, 260, 65537, ones(32)})},
        {"lane", range(0, 31)},
        {"offset", range(-20, 20, {0, 32, 33, ones(31), ones(32) - 31, ones(32) - 32})},
        {"turn", angles(6.28F)},
        {"turns", angles(314)},
        {"vote", by_warp(1)},
        {"shared32", by_warp(32)},
        {"shared64", by_warp(64)},
    };
    for (const unsigned width : {16U, 32U, 64U}) {
      for (const char* letter : {"b", "u", "s"}) all[letter + std::to_string(width)] = integers(width);
      all["divisor" + std::to_string(width)] = divisors(width);
    }
    all["u8"] = all["s8"] = integers(32);
    return all;
  }();
  const auto found = kinds.find(name);
  if (found == kinds.end()) throw std::logic_error("no operands of kind " + std::string(name));
  return found->second;
}

}  // namespace

std::uint64_t mix(std::uint64_t state, std::uint64_t word) {
  state = (state ^ word) + 0x9e37'79b9'7f4a'7c15;
  state = (state ^ state >> 30) * 0xbf58'476d'1ce4'e5b9;
  state = (state ^ state >> 27) * 0x94d0'49bb'1331'11eb;
  return state ^ state >> 31;
}

unsigned register_bits(std::string_view kind) { return kind_named(kind).bits; }

Words make_operands(const std::vector<std::string>& kinds, std::size_t cases) {
  std::size_t edge_cases = 1;
  for (std::size_t i = 0; i < std::min<std::size_t>(kinds.size(), 2); ++i)
    edge_cases *= std::max<std::size_t>(kind_named(kinds[i]).edges.size(), 1);
  Words values;
  Random random;
  std::size_t stride = 1;
  for (std::size_t i = 0; i < kinds.size(); ++i) {
    const Kind& kind = kind_named(kinds[i]);
    for (std::size_t row = 0; row < cases; ++row) {
      random.warp = row / 32;
      if (row >= edge_cases || kind.edges.empty()) {
        values.push_back(kind.pick(random));
      } else {
        values.push_back(
            kind.edges[i < 2 ? row / stride % kind.edges.size() : random.below(kind.edges.size())]);
      }
    }
    stride *= std::max<std::size_t>(kind.edges.size(), 1);
  }
  return values;
}

}  // namespace kernscope::core::oracle
