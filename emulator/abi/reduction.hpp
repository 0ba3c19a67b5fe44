#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

namespace kernscope::core::emulator {

/// An operation on integers whose order does not matter.
enum class Reduction : std::uint8_t { Add, SignedMin, SignedMax, UnsignedMin, UnsignedMax, And, Or, Xor };

template <class Word>
constexpr Word combine(Reduction reduction, Word a, Word b) {
  const bool less = static_cast<std::make_signed_t<Word>>(a) < static_cast<std::make_signed_t<Word>>(b);
  switch (reduction) {
    case Reduction::Add: return a + b;
    case Reduction::SignedMin: return less ? a : b;
    case Reduction::SignedMax: return less ? b : a;
    case Reduction::UnsignedMin: return std::min(a, b);
    case Reduction::UnsignedMax: return std::max(a, b);
    case Reduction::And: return a & b;
    case Reduction::Or: return a | b;
    default: return a ^ b;
  }
}

template <class Word>
constexpr Word identity_of(Reduction reduction) {
  constexpr Word kOnes = std::numeric_limits<Word>::max();
  if (reduction == Reduction::SignedMin) return kOnes >> 1;
  if (reduction == Reduction::SignedMax) return ~(kOnes >> 1);
  return reduction == Reduction::UnsignedMin || reduction == Reduction::And ? kOnes : 0;
}

}  // namespace kernscope::core::emulator
