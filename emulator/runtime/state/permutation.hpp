#pragma once

#include <bit>
#include <cstdint>

#include "model/data/contents.hpp"

namespace kernscope::core::emulator {

/// A seeded permutation of 0 to size - 1 that takes no memory, since a launch may have billions of groups.
class Shuffle {
 public:
  Shuffle(std::uint64_t seed, std::uint64_t size)
      : seed_(seed), size_(size), half_bits_((std::bit_width(size - 1) + 1) / 2) {}

  /// A Feistel network permutes the next power of four; following it until it comes back in range permutes
  /// `size`.
  std::uint64_t operator[](std::uint64_t index) const {
    const std::uint64_t mask = (std::uint64_t{1} << half_bits_) - 1;
    do {
      for (std::uint64_t round = 0; round < 4; ++round) {
        const std::uint64_t low = index & mask;
        index = low << half_bits_ | ((index >> half_bits_ ^ split_mix(seed_, 4 * low + round)) & mask);
      }
    } while (index >= size_);
    return index;
  }

 private:
  std::uint64_t seed_;
  std::uint64_t size_;
  unsigned half_bits_;
};

}  // namespace kernscope::core::emulator
