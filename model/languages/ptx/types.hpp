#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string_view>

namespace kernscope::core::ptx {

// clang-format off
enum class Type : std::uint8_t {
  Pred,
  B8, B16, B32, B64, B128,
  U8, U16, U32, U64,
  S8, S16, S32, S64,
  F16, F16x2, BF16, BF16x2, TF32, F32, F64,
  U16x2, S16x2, E4M3x2, E5M2x2,
  Handle,  ///< .texref, .samplerref and .surfref
};
// clang-format on

class Types {
 public:
  constexpr Types() = default;
  constexpr Types(std::initializer_list<Type> types) {
    for (const Type type : types) bits_ |= 1U << static_cast<unsigned>(type);
  }

  [[nodiscard]] constexpr bool has(Type type) const {
    return (bits_ >> static_cast<unsigned>(type) & 1) != 0;
  }
  [[nodiscard]] constexpr bool empty() const { return bits_ == 0; }
  constexpr Types operator|(Types other) const {
    other.bits_ |= bits_;
    return other;
  }

 private:
  std::uint32_t bits_ = 0;
};

inline constexpr Types kUntyped{Type::B8, Type::B16, Type::B32, Type::B64, Type::B128};
inline constexpr Types kUnsigned{Type::U8, Type::U16, Type::U32, Type::U64};
inline constexpr Types kSigned{Type::S8, Type::S16, Type::S32, Type::S64};
inline constexpr Types kHalves{Type::F16, Type::F16x2, Type::BF16, Type::BF16x2};
inline constexpr Types kFloats{Type::F32, Type::F64};

/// `name` has no dot: "u32".
std::optional<Type> find_type(std::string_view name);
std::string_view name_of(Type type);
/// 1 for a predicate.
unsigned bits_of(Type type);

enum class StateSpace : std::uint8_t {
  Generic,
  Register,
  Parameter,
  Local,
  Shared,
  Global,
  Constant,
  Texture
};

}  // namespace kernscope::core::ptx
