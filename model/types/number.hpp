#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>

#include "model/types/element_type.hpp"

namespace kernscope::core {

/// Holds any value of any scalar type exactly.
__extension__ using Integer = __int128;
using Number = std::variant<Integer, double>;

/// Decimal or 0x integers, and floats with "inf" and "nan".
std::optional<Number> parse_number(std::string_view text);
std::string to_string(const Number& number);
double to_double(const Number& number);
/// The value, if it is a whole number.
std::optional<Integer> to_integer(const Number& number);

Number load_number(Scalar scalar, const std::byte* from);
/// The shortest text that tells the stored value from its neighbours.
std::string format_stored(Scalar scalar, const std::byte* from);

/// Floats are rounded to nearest. Throws InputError if the value does not fit.
void store_number(Scalar scalar, const Number& number, std::byte* to);
/// Rounds to nearest; too large a value becomes infinite.
void store_float(Scalar scalar, double value, std::byte* to);
/// Keeps the low bits.
void store_integer(Scalar scalar, Integer value, std::byte* to);

}  // namespace kernscope::core
