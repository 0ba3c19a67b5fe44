#pragma once

#include <llvm/IR/Instructions.h>

#include <cstdint>

namespace kernscope::core::emulator::simd {

/// How a value differs from lane to lane. With a stride, active lane i holds `first + i * stride`, where
/// `first` is defined even if lane 0 is not active.
struct Uniformity {
  enum class Kind : std::uint8_t {
    Unseen,
    Certain,
    Likely,  ///< The stride holds unless, say, an index wraps or is clamped. The code tests for that.
    Varying,
  };
  Kind kind = Kind::Unseen;
  std::int64_t stride = 0;
  unsigned zero_bits = 0;  ///< The low bits of `first` that are known to be clear, if the stride is certain.

  [[nodiscard]] bool is_uniform() const { return kind == Kind::Certain && stride == 0; }
  [[nodiscard]] bool has_stride() const { return kind != Kind::Varying; }
  bool operator==(const Uniformity&) const = default;
};

inline constexpr Uniformity kUniform{Uniformity::Kind::Certain};
inline constexpr Uniformity kVarying{Uniformity::Kind::Varying};

/// What is true of a value that may be either.
Uniformity either(const Uniformity& a, const Uniformity& b);

/// How a result's stride comes about, which says what must be tested if it is only likely.
enum class Rule : std::uint8_t {
  None,
  Linear,    ///< It holds if the operands' strides do.
  Monotone,  ///< It holds if it does between the outer lanes, and the operand does not wrap.
  Equality,  ///< It holds if the other operand lies outside the lanes' range.
  Choice,    ///< It holds if a select takes the operand that has it.
};

struct Derivation {
  Uniformity uniformity = kVarying;
  Rule rule = Rule::None;
  unsigned operand = 0;  ///< The one that the rule speaks of.
};

/// For an operation without effects, whose operands are not all uniform.
Derivation derive(const llvm::Instruction& operation, llvm::ArrayRef<Uniformity> operands, unsigned width);

}  // namespace kernscope::core::emulator::simd
