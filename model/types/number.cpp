#include "model/types/number.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>
#include <cstring>
#include <limits>

#include "model/support/error.hpp"

namespace kernscope::core {
namespace {

static_assert(std::endian::native == std::endian::little, "buffers are stored little-endian");

/// A 16-bit float format.
struct ShortFloat {
  int fraction_bits;
  int bias;

  [[nodiscard]] unsigned infinity() const { return (0x7fffU >> fraction_bits) << fraction_bits; }

  [[nodiscard]] double decode(unsigned bits) const {
    const unsigned magnitude = bits & 0x7fffU;
    const int exponent = std::max(static_cast<int>(magnitude >> fraction_bits), 1);
    double value = std::ldexp(magnitude - ((exponent - 1) << fraction_bits), exponent - bias - fraction_bits);
    if (magnitude == infinity()) value = std::numeric_limits<double>::infinity();
    if (magnitude > infinity()) value = std::numeric_limits<double>::quiet_NaN();
    return (bits & 0x8000U) != 0 ? -value : value;
  }

  [[nodiscard]] unsigned encode(double value) const {
    const unsigned sign = std::signbit(value) ? 0x8000U : 0;
    if (std::isnan(value)) return sign | infinity() | (1U << (fraction_bits - 1));
    const int exponent = std::max(std::ilogb(value), 1 - bias);
    if (exponent > bias) return sign | infinity();
    // A significand that rounds up to the next power of two carries into the exponent.
    const double significand = std::nearbyint(std::ldexp(std::fabs(value), fraction_bits - exponent));
    return sign | (((exponent + bias - 1) << fraction_bits) + static_cast<unsigned>(significand));
  }
};

ShortFloat short_format(Scalar scalar) {
  return scalar == Scalar::F16 ? ShortFloat{10, 15} : ShortFloat{7, 127};
}

template <class T>
T load(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class T>
void store(T value, std::byte* to) {
  std::memcpy(to, &value, sizeof value);
}

template <class T, class... Base>
std::optional<T> parse_whole(std::string_view text, Base... base) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value, base...);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

}  // namespace

std::optional<Number> parse_number(std::string_view text) {
  const bool negative = text.starts_with('-');
  if (negative || text.starts_with('+')) text.remove_prefix(1);
  if (text.starts_with('-')) return std::nullopt;
  const bool hex = text.starts_with("0x") || text.starts_with("0X");
  if (const auto whole = parse_whole<std::uint64_t>(text.substr(hex ? 2 : 0), hex ? 16 : 10)) {
    return negative ? -Integer{*whole} : Integer{*whole};
  }
  if (const auto real = parse_whole<double>(text)) return negative ? -*real : *real;
  return std::nullopt;
}

std::string to_string(const Number& number) {
  return std::visit([](auto value) { return fmt::format("{}", value); }, number);
}

double to_double(const Number& number) {
  return std::visit([](auto value) { return static_cast<double>(value); }, number);
}

std::optional<Integer> to_integer(const Number& number) {
  if (const auto* whole = std::get_if<Integer>(&number)) return *whole;
  const double real = std::get<double>(number);
  if (std::trunc(real) != real || std::fabs(real) > 0x1p100) return std::nullopt;
  return static_cast<Integer>(real);
}

Number load_number(Scalar scalar, const std::byte* from) {
  switch (scalar) {
    case Scalar::I8: return Integer{load<std::int8_t>(from)};
    case Scalar::U8: return Integer{load<std::uint8_t>(from)};
    case Scalar::I16: return Integer{load<std::int16_t>(from)};
    case Scalar::U16: return Integer{load<std::uint16_t>(from)};
    case Scalar::I32: return Integer{load<std::int32_t>(from)};
    case Scalar::U32: return Integer{load<std::uint32_t>(from)};
    case Scalar::I64: return Integer{load<std::int64_t>(from)};
    case Scalar::U64: return Integer{load<std::uint64_t>(from)};
    case Scalar::F32: return double{load<float>(from)};
    case Scalar::F64: return load<double>(from);
    default: return short_format(scalar).decode(load<std::uint16_t>(from));
  }
}

std::string format_stored(Scalar scalar, const std::byte* from) {
  const Number number = load_number(scalar, from);
  if (!is_float(scalar) || scalar == Scalar::F64) return to_string(number);
  return fmt::format("{}", static_cast<float>(to_double(number)));
}

void store_float(Scalar scalar, double value, std::byte* to) {
  if (scalar == Scalar::F32) {
    store(static_cast<float>(value), to);
  } else if (scalar == Scalar::F64) {
    store(value, to);
  } else {
    store(static_cast<std::uint16_t>(short_format(scalar).encode(value)), to);
  }
}

void store_integer(Scalar scalar, Integer value, std::byte* to) { std::memcpy(to, &value, size_of(scalar)); }

void store_number(Scalar scalar, const Number& number, std::byte* to) {
  const auto misfit = [&](std::string_view reason) {
    return InputError(fmt::format("{} does not fit {}, {}", to_string(number), name_of(scalar), reason));
  };
  if (is_float(scalar)) {
    store_float(scalar, to_double(number), to);
    if (std::isfinite(to_double(number)) && std::isinf(to_double(load_number(scalar, to)))) {
      throw misfit("where it would become infinite");
    }
    return;
  }
  const Integer span = Integer{1} << (8 * size_of(scalar));
  const Integer lowest = is_signed_integer(scalar) ? -span / 2 : 0;
  const auto whole = to_integer(number);
  if (!whole || *whole < lowest || *whole >= lowest + span) {
    throw misfit(fmt::format("which holds whole numbers from {} to {}", lowest, lowest + span - 1));
  }
  store_integer(scalar, *whole, to);
}

}  // namespace kernscope::core
