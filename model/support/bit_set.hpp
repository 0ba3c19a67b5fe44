#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <vector>

namespace kernscope::core {

/// A set of indices that can be worked on 64 at a time.
class BitSet {
 public:
  static constexpr std::uint64_t kWordBits = 64;

  BitSet() : BitSet(0) {}
  explicit BitSet(std::uint64_t size) : size_(size), words_(size / kWordBits + 2) {}

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] bool has(std::uint64_t index) const {
    return (words_[index / kWordBits] >> index % kWordBits & 1) != 0;
  }
  void add(std::uint64_t index) { words_[index / kWordBits] |= std::uint64_t{1} << index % kWordBits; }
  /// `start` is a multiple of 64.
  void add_word(std::uint64_t start, std::uint64_t bits) { words_[start / kWordBits] |= bits; }

  /// The 64 bits from `start`, but none from `end` on.
  [[nodiscard]] std::uint64_t word(std::uint64_t start, std::uint64_t end) const {
    const std::uint64_t shift = start % kWordBits;
    const std::uint64_t bits = words_[start / kWordBits] >> shift | words_[start / kWordBits + 1]
                                                                        << 1 << (kWordBits - 1 - shift);
    return end - start < kWordBits ? bits & ((std::uint64_t{1} << (end - start)) - 1) : bits;
  }

  [[nodiscard]] std::uint64_t count(std::uint64_t start, std::uint64_t end) const {
    std::uint64_t total = 0;
    for (; start < end; start += kWordBits) total += std::popcount(word(start, end));
    return total;
  }

  /// The first index from `start` on that is in the set, or that is not; `size()` if there is none.
  [[nodiscard]] std::uint64_t next(std::uint64_t start, bool is_member = true) const {
    for (; start < size_; start += kWordBits) {
      const std::uint64_t bits = is_member ? word(start, size_) : ~word(start, size_);
      if (bits != 0) return std::min(start + std::countr_zero(bits), size_);
    }
    return size_;
  }

  /// The set is not empty.
  [[nodiscard]] std::uint64_t last() const {
    std::size_t index = words_.size() - 1;
    while (words_[index] == 0) --index;
    return index * kWordBits + std::bit_width(words_[index]) - 1;
  }

 private:
  std::uint64_t size_;
  std::vector<std::uint64_t> words_;  ///< With one to spare, for `word`.
};

}  // namespace kernscope::core
