#include "model/languages/ptx/constants.hpp"

#include <fmt/format.h>

#include <bit>

#include "model/source/c_operators.hpp"

namespace kernscope::core::ptx {
namespace {

using Kind = Constant::Kind;

constexpr std::uint64_t kWarpSize = 32;

Constant truth(bool value) { return {Kind::Signed, value ? 1U : 0U}; }
Constant from_double(double value) { return {Kind::Double, std::bit_cast<std::uint64_t>(value)}; }

void require_integer(const Reader& reader, const Token& sign, const Constant& value) {
  if (!value.is_integer()) reader.fail(sign.at, fmt::format("'{}' works only on integers", sign.text));
}

template <class Value>
std::optional<Constant> compare(std::string_view sign, Value a, Value b) {
  if (sign == "==") return truth(a == b);
  if (sign == "!=") return truth(a != b);
  if (sign == "<") return truth(a < b);
  if (sign == ">") return truth(a > b);
  if (sign == "<=") return truth(a <= b);
  if (sign == ">=") return truth(a >= b);
  return std::nullopt;
}

std::optional<Constant> apply_to_floats(std::string_view sign, double a, double b) {
  if (sign == "+") return from_double(a + b);
  if (sign == "-") return from_double(a - b);
  if (sign == "*") return from_double(a * b);
  if (sign == "/") return from_double(a / b);
  return compare(sign, a, b);
}

Constant shift(std::string_view sign, const Constant& value, std::uint64_t count) {
  const std::uint64_t fill = value.kind == Kind::Signed && value.bits >> 63 != 0 ? UINT64_MAX : 0;
  if (sign == "<<") return {value.kind, count < 64 ? value.bits << count : 0};
  return {value.kind, count < 64 ? ((value.bits ^ fill) >> count) ^ fill : fill};
}

std::uint64_t divide(Kind kind, std::uint64_t a, std::uint64_t b) {
  if (kind == Kind::Unsigned) return a / b;
  // The most negative number divided by -1 would trap.
  if (b == UINT64_MAX) return 0 - a;
  return static_cast<std::int64_t>(a) / static_cast<std::int64_t>(b);
}

/// A divisor is not 0.
std::optional<Constant> apply_to_integers(std::string_view sign, const Constant& left,
                                          const Constant& right) {
  const Kind kind = left.kind == Kind::Unsigned ? Kind::Unsigned : right.kind;
  const std::uint64_t a = left.bits;
  const std::uint64_t b = right.bits;
  if (sign == "+") return Constant{kind, a + b};
  if (sign == "-") return Constant{kind, a - b};
  if (sign == "*") return Constant{kind, a * b};
  if (sign == "/") return Constant{kind, divide(kind, a, b)};
  // Unlike C's, PTX's remainder and bit operations read their operands as unsigned.
  if (sign == "%") return Constant{Kind::Signed, a % b};
  if (sign == "&") return Constant{Kind::Unsigned, a & b};
  if (sign == "|") return Constant{Kind::Unsigned, a | b};
  if (sign == "^") return Constant{Kind::Unsigned, a ^ b};
  if (sign == "&&") return truth(a != 0 && b != 0);
  if (sign == "||") return truth(a != 0 || b != 0);
  if (sign == "<<" || sign == ">>") return shift(sign, left, b);
  return kind == Kind::Unsigned ? compare(sign, a, b) : compare<std::int64_t>(sign, a, b);
}

Constant apply(const Reader& reader, const Token& sign, const Constant& left, const Constant& right) {
  const bool integers = left.is_integer() && right.is_integer();
  if (integers && right.bits == 0 && (sign.text == "/" || sign.text == "%")) {
    reader.fail(sign.at, "this constant expression divides by zero");
  }
  const std::optional<Constant> result =
      integers ? apply_to_integers(sign.text, left, right)
               : apply_to_floats(sign.text, left.to_double(), right.to_double());
  if (!result) reader.fail(sign.at, fmt::format("'{}' works only on integers", sign.text));
  return *result;
}

Constant negate(const Constant& value) {
  if (value.is_integer()) return {value.kind, 0 - value.bits};
  return {value.kind, value.bits ^ std::uint64_t{1} << (value.kind == Kind::Single ? 31 : 63)};
}

Constant read_literal(Reader& reader) {
  if (reader.accept("WARP_SZ")) return {Kind::Signed, kWarpSize};
  if (reader.sees(Token::Kind::Single)) return {Kind::Single, reader.take().bits};
  if (reader.sees(Token::Kind::Double)) return {Kind::Double, reader.take().bits};
  const Token token = reader.expect(Token::Kind::Integer, "a constant");
  return {token.text.ends_with('U') || token.bits >> 63 != 0 ? Kind::Unsigned : Kind::Signed, token.bits};
}

Constant read_unary(Reader& reader) {
  const Reader::Nested nested(reader);
  if (reader.accept("+")) return read_unary(reader);
  if (reader.accept("-")) return negate(read_unary(reader));
  if (reader.sees("!") || reader.sees("~")) {
    const Token sign = reader.take();
    const Constant value = read_unary(reader);
    require_integer(reader, sign, value);
    return sign.text == "!" ? truth(value.bits == 0) : Constant{Kind::Unsigned, ~value.bits};
  }
  if (!reader.accept("(")) return read_literal(reader);
  if (reader.sees(".s64") || reader.sees(".u64")) {
    const Token cast = reader.take();
    reader.expect(")");
    const Constant value = read_unary(reader);
    require_integer(reader, cast, value);
    return {cast.text == ".s64" ? Kind::Signed : Kind::Unsigned, value.bits};
  }
  const Constant value = read_constant(reader);
  reader.expect(")");
  return value;
}

Constant read_binary(Reader& reader, unsigned lowest_precedence) {
  Constant left = read_unary(reader);
  while (!reader.sees(",") && !reader.sees(";")) {
    const unsigned precedence = precedence_of(reader.peek().text);
    if (precedence == 0 || precedence < lowest_precedence) break;
    const Token sign = reader.take();
    left = apply(reader, sign, left, read_binary(reader, precedence + 1));
  }
  return left;
}

}  // namespace

double Constant::to_double() const {
  if (kind == Kind::Signed) return static_cast<double>(static_cast<std::int64_t>(bits));
  if (kind == Kind::Unsigned) return static_cast<double>(bits);
  return kind == Kind::Single ? std::bit_cast<float>(static_cast<std::uint32_t>(bits))
                              : std::bit_cast<double>(bits);
}

bool sees_name(const Reader& reader) { return reader.sees(Token::Kind::Word) && !reader.sees("WARP_SZ"); }

Constant read_constant(Reader& reader) {
  const Constant condition = read_binary(reader, 1);
  if (!reader.sees("?")) return condition;
  const Reader::Nested nested(reader);
  require_integer(reader, reader.take(), condition);
  const Constant if_true = read_constant(reader);
  reader.expect(":");
  const Constant if_false = read_constant(reader);
  Constant chosen = condition.bits != 0 ? if_true : if_false;
  if (chosen.is_integer() && (if_true.kind == Kind::Unsigned || if_false.kind == Kind::Unsigned)) {
    chosen.kind = Kind::Unsigned;
  }
  return chosen;
}

std::uint64_t read_integer(Reader& reader) {
  const Position at = reader.peek().at;
  const Constant value = read_constant(reader);
  if (!value.is_integer()) reader.fail(at, "expected an integer, but found a floating-point constant");
  return value.bits;
}

std::uint64_t read_offset(Reader& reader) {
  return reader.sees("+") || reader.sees("-") ? read_integer(reader) : 0;
}

}  // namespace kernscope::core::ptx
