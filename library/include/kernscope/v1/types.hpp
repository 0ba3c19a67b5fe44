#pragma once

#include <array>
#include <bit>
#include <complex>
#include <concepts>
#include <cstdint>
#include <string>
#include <type_traits>
#include <vector>

namespace kernscope::v1 {

namespace detail {
/// Throws InputError if it is negative.
std::uint64_t checked_extent(std::int64_t extent);
}  // namespace detail

/// An array's extents, the last axis being the fastest; or a launch's sizes on x, y and z.
class Shape : public std::vector<std::uint64_t> {
 public:
  template <std::integral... Extents>
  Shape(Extents... extents) : vector{detail::checked_extent(static_cast<std::int64_t>(extents))...} {}
  Shape(std::vector<std::uint64_t> extents) : vector(std::move(extents)) {}
};

/// IEEE 754's 16-bit float.
struct Half {
  Half() = default;
  explicit Half(double value);
  explicit operator float() const;
  bool operator==(const Half&) const = default;

  std::uint16_t bits = 0;
};

/// What an array's elements or an argument are. `type_of` makes one.
struct Type {
  enum class Kind : std::uint8_t { Signed, Unsigned, Real, Complex, Struct };

  Kind kind = Kind::Unsigned;
  std::size_t size = 1;  ///< In bytes, of all components.
  unsigned width = 1;    ///< A vector's components.

  /// As a kernel spells it: "uint", "float4", "cfloat_t". A struct is "12-byte struct".
  [[nodiscard]] std::string name() const;
  bool operator==(const Type&) const = default;
};

namespace detail {

template <class T>
concept Number =
    std::integral<T> || std::same_as<T, float> || std::same_as<T, double> || std::same_as<T, Half>;

template <class T>
inline constexpr Type kTypeOf{Type::Kind::Struct, sizeof(T)};
template <Number T>
inline constexpr Type kTypeOf<T>{std::signed_integral<T> ? Type::Kind::Signed : Type::Kind::Real, sizeof(T)};
template <Number T>
  requires std::unsigned_integral<T>
inline constexpr Type kTypeOf<T>{Type::Kind::Unsigned, sizeof(T)};
template <Number T>
inline constexpr Type kTypeOf<std::complex<T>>{Type::Kind::Complex, 2 * sizeof(T)};
template <Number T, std::size_t N>
  requires(N == 3 || (std::has_single_bit(N) && N <= 16))
inline constexpr Type kTypeOf<std::array<T, N>>{kTypeOf<T>.kind, N * sizeof(T), N};

}  // namespace detail

/// A number, a std::complex, a std::array of numbers as a vector, or a plain struct.
template <class T>
concept Element = detail::Number<T> || (std::is_class_v<T> && std::is_trivially_copyable_v<T>);

template <Element T>
constexpr Type type_of() {
  return detail::kTypeOf<T>;
}

}  // namespace kernscope::v1
