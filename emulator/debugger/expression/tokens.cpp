#include "emulator/debugger/expression/tokens.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>

#include "model/support/text.hpp"

namespace kernscope::core::emulator::debug {
namespace {

/// Each token can add a level to the closures, which call each other.
constexpr std::size_t kMaxTokens = 500;

constexpr auto kPairs =
    std::to_array<std::string_view>({"->", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "::", "++", "--"});

bool is_digit(char letter) { return std::isdigit(static_cast<unsigned char>(letter)) != 0; }

bool is_word_letter(char letter) {
  const auto code = static_cast<unsigned char>(letter);
  return letter == '_' || letter == '$' || code >= 0x80 || std::isalnum(code) != 0;
}

bool starts_number(std::string_view text) {
  return is_digit(text.front()) || (text.size() > 1 && text.front() == '.' && is_digit(text[1]));
}

std::size_t number_length(std::string_view text) {
  const std::string_view exponents = lower_case(text.substr(0, 2)) == "0x" ? "pP" : "eE";
  std::size_t end = 1;
  for (; end < text.size(); ++end) {
    const bool is_exponents_sign =
        (text[end] == '+' || text[end] == '-') && exponents.find(text[end - 1]) != std::string_view::npos;
    if (!is_word_letter(text[end]) && text[end] != '.' && !is_exponents_sign) break;
  }
  return end;
}

std::size_t token_length(std::string_view text) {
  if (starts_number(text)) return number_length(text);
  if (is_word_letter(text.front())) return std::ranges::find_if_not(text, is_word_letter) - text.begin();
  if (text.front() == '\\') return std::min(text.find('\\', 1), text.size() - 1) + 1;
  if (text.front() == '\'')
    return std::min(text.find('\'', text.starts_with("'\\") ? 3 : 2), text.size() - 1) + 1;
  if (std::ranges::count(kPairs, text.substr(0, 2)) != 0) return 2;
  if (std::string_view("+-*/%&|^~!<>?:.,()[]@=").find(text.front()) == std::string_view::npos)
    throw InputError(fmt::format("'{}' cannot stand in an expression", text.front()));
  return 1;
}

template <class Number, class Form>
bool read_all(std::string_view text, Number& number, Form form) {
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number, form);
  return error == std::errc() && end == text.end();
}

std::optional<Term> character(TypeTable& types, std::string_view token) {
  const std::size_t escape =
      token.size() == 4 && token[1] == '\\' ? std::string_view("0tnr\\'").find(token[2]) : 6;
  if (!token.ends_with('\'') || (token.size() != 3 && escape >= 6)) return std::nullopt;
  const char letter = token.size() == 3 ? token[1] : "\0\t\n\r\\'"[escape];
  return constant_term(types.number(Scalar::I8), {static_cast<std::uint64_t>(letter)});
}

std::optional<Term> real(TypeTable& types, std::string_view digits, bool is_hex) {
  const Scalar scalar = digits.ends_with('f') ? Scalar::F32 : Scalar::F64;
  if (scalar == Scalar::F32) digits.remove_suffix(1);
  double value = 0;
  if (!read_all(digits, value, is_hex ? std::chars_format::hex : std::chars_format::general))
    return std::nullopt;
  return constant_term(types.number(scalar), convert(Datum::of(value), Scalar::F64, scalar));
}

std::optional<Term> integer(TypeTable& types, std::string_view digits, int base) {
  const std::string_view suffix = digits.substr(digits.find_last_not_of("ul") + 1);
  std::uint64_t value = 0;
  if (!read_all(digits.substr(0, digits.size() - suffix.size()), value, base)) return std::nullopt;
  const bool is_unsigned = suffix.find('u') != std::string_view::npos;
  const std::uint64_t largest_int = is_unsigned || base != 10 ? UINT32_MAX : INT32_MAX;
  const bool is_long = suffix.find('l') != std::string_view::npos || value > largest_int;
  const bool is_signed = !is_unsigned && value <= (is_long ? INT64_MAX : INT32_MAX);
  return constant_term(types.number(integer_of_size(is_long ? 8 : 4, is_signed)), {value});
}

std::optional<Term> number(TypeTable& types, std::string_view text) {
  const bool is_hex = text.starts_with("0x");
  if (text.find_first_of(is_hex ? "p" : ".e") != std::string_view::npos)
    return real(types, text.substr(is_hex ? 2 : 0), is_hex);
  if (is_hex || text.starts_with("0b")) return integer(types, text.substr(2), is_hex ? 16 : 2);
  return integer(types, text, text.size() > 1 && text[0] == '0' && is_digit(text[1]) ? 8 : 10);
}

}  // namespace

std::vector<std::string_view> split_expression(std::string_view text) {
  std::vector<std::string_view> tokens;
  for (text = trimmed(text); !text.empty(); text = trimmed(text.substr(tokens.back().size()))) {
    if (tokens.size() == kMaxTokens)
      throw InputError(fmt::format("an expression may have at most {} parts", kMaxTokens));
    tokens.push_back(text.substr(0, token_length(text)));
  }
  return tokens;
}

bool is_word(std::string_view token) {
  return !token.empty() && is_word_letter(token.front()) && !is_digit(token.front());
}

std::optional<Term> literal_of(TypeTable& types, std::string_view token) {
  const bool is_character = token.starts_with('\'');
  if (token.empty() || (!is_character && !starts_number(token))) return std::nullopt;
  std::optional<Term> term = is_character ? character(types, token) : number(types, lower_case(token));
  if (!term)
    throw InputError(fmt::format("{} is not a valid {}", token, is_character ? "character" : "number"));
  return term;
}

}  // namespace kernscope::core::emulator::debug
