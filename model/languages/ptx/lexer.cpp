#include "model/languages/ptx/lexer.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <charconv>

#include "model/support/text.hpp"

namespace kernscope::core::ptx {
namespace {

bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }
bool is_letter(char letter) { return (letter >= 'a' && letter <= 'z') || (letter >= 'A' && letter <= 'Z'); }
bool is_word_part(char letter) {
  return is_letter(letter) || is_digit(letter) || letter == '_' || letter == '$';
}

template <class Value, class... Base>
std::errc read_all(std::string_view digits, Value& value, Base... base) {
  const char* first = std::to_address(digits.begin());
  const auto [end, error] = std::from_chars(first, first + digits.size(), value, base...);
  return end == first + digits.size() ? error : std::errc::invalid_argument;
}

std::errc read_integer(std::string_view text, std::uint64_t& value) {
  if (text.ends_with('U')) text.remove_suffix(1);
  if (text.size() < 2 || text[0] != '0') return read_all(text, value, 10);
  if (text[1] == 'x' || text[1] == 'X') return read_all(text.substr(2), value, 16);
  if (text[1] == 'b' || text[1] == 'B') return read_all(text.substr(2), value, 2);
  return read_all(text, value, 8);
}

}  // namespace

Lexer::Lexer(std::string_view text, std::string file, Place start)
    : text_(text),
      file_(std::move(file)),
      offset_(start.offset),
      line_start_(start.offset + 1 - start.at.column),
      line_(start.at.line) {
  // Programs often save NVRTC's output with its terminator.
  while (text_.ends_with('\0')) text_.remove_suffix(1);
}

void Lexer::fail(Position at, const std::string& message) const {
  throw InputError({file_, at.line, at.column}, message);
}

char Lexer::peek(std::size_t ahead) const {
  return offset_ + ahead < text_.size() ? text_[offset_ + ahead] : '\0';
}

Position Lexer::position() const { return {line_, static_cast<unsigned>(offset_ - line_start_ + 1)}; }

std::size_t Lexer::word_end(std::size_t from) const {
  while (from < text_.size() && is_word_part(text_[from])) ++from;
  return from;
}

/// Where digits with an optional fraction and exponent end.
std::size_t Lexer::decimal_end() const {
  std::size_t length = 0;
  const auto skip_digits = [&] {
    while (is_digit(peek(length))) ++length;
  };
  skip_digits();
  if (peek(length) == '.') ++length;
  skip_digits();
  if (peek(length) == 'e' || peek(length) == 'E') {
    const std::size_t sign = peek(length + 1) == '+' || peek(length + 1) == '-' ? 1 : 0;
    if (is_digit(peek(length + 1 + sign))) length += 1 + sign;
    skip_digits();
  }
  return offset_ + length;
}

void Lexer::advance_to(std::size_t offset) {
  for (; offset_ < offset; ++offset_) {
    if (text_[offset_] != '\n') continue;
    ++line_;
    line_start_ = offset_ + 1;
  }
}

void Lexer::skip_blanks() {
  while (true) {
    if (peek() == ' ' || (peek() >= '\t' && peek() <= '\r')) {
      advance_to(offset_ + 1);
    } else if (peek() == '/' && peek(1) == '/') {
      offset_ = std::min(text_.find('\n', offset_), text_.size());
    } else if (peek() == '/' && peek(1) == '*') {
      const std::size_t end = text_.find("*/", offset_ + 2);
      if (end == std::string_view::npos) fail(position(), "this comment is never closed");
      advance_to(end + 2);
    } else {
      return;
    }
  }
}

Token Lexer::next() {
  const std::size_t previous_end = offset_;
  skip_blanks();
  const std::size_t start = offset_;
  Token token{.at = position(), .joined = start == previous_end};
  token.kind = scan(token);
  token.text = text_.substr(start, offset_ - start);
  return token;
}

Token::Kind Lexer::scan(Token& token) {
  if (offset_ == text_.size()) return Token::Kind::End;
  const char first = peek();
  if (is_digit(first)) return scan_number(token);
  if (is_word_part(first) || (first == '%' && is_word_part(peek(1)))) {
    offset_ = word_end(offset_ + 1);
    return Token::Kind::Word;
  }
  if (first == '.' && is_word_part(peek(1))) {
    // ".5" is a number, but ".2d" and ".4byte" are not.
    const bool after_word = offset_ > 0 && is_word_part(text_[offset_ - 1]);
    if (is_digit(peek(1)) && !after_word && word_end(decimal_end()) == decimal_end())
      return scan_number(token);
    scan_directive();
    return Token::Kind::Directive;
  }
  if (first == '"') {
    scan_string();
    return Token::Kind::String;
  }
  scan_punctuation();
  return Token::Kind::Punctuation;
}

Token::Kind Lexer::scan_number(Token& token) {
  const std::size_t start = offset_;
  const std::size_t decimal = decimal_end();
  offset_ = word_end(decimal);
  const std::string_view text = text_.substr(start, offset_ - start);
  const std::string prefix = lower_case(text.substr(0, 2));
  Token::Kind kind = Token::Kind::Integer;
  std::errc error{};
  if (prefix == "0f" || prefix == "0d") {
    const std::size_t digits = prefix == "0f" ? 8 : 16;
    if (text.size() != 2 + digits) {
      fail(token.at, fmt::format("a {} constant needs exactly {} hexadecimal digits", prefix, digits));
    }
    kind = digits == 8 ? Token::Kind::Single : Token::Kind::Double;
    error = read_all(text.substr(2), token.bits, 16);
  } else if (offset_ == decimal && text.find_first_of(".eE") != std::string_view::npos) {
    double value = 0;
    kind = Token::Kind::Double;
    error = read_all(text, value);
    token.bits = std::bit_cast<std::uint64_t>(value);
  } else {
    error = read_integer(text, token.bits);
  }
  if (error == std::errc{}) return kind;
  fail(token.at,
       fmt::format("'{}' {}", text.substr(0, 60),
                   error == std::errc::invalid_argument ? "is not a number" : "does not fit in 64 bits"));
}

void Lexer::scan_directive() {
  offset_ = word_end(offset_ + 1);
  while (peek() == ':' && peek(1) == ':' && is_word_part(peek(2))) offset_ = word_end(offset_ + 2);
}

void Lexer::scan_string() {
  std::size_t length = 1;
  for (; peek(length) != '"'; ++length) {
    if (peek(length) == '\\') ++length;
    if (peek(length) == '\n' || peek(length) == '\0') fail(position(), "this string is never closed");
  }
  offset_ += length + 1;
}

void Lexer::scan_punctuation() {
  constexpr auto kLong =
      std::to_array<std::string_view>({"<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "@@DWARF"});
  const std::string_view rest = text_.substr(offset_);
  if (rest[0] == '#') {
    fail(position(),
         fmt::format("the preprocessor directive '{}' is not supported in PTX; run the file through cpp -P",
                     rest.substr(0, std::min<std::size_t>(word_end(offset_ + 1) - offset_, 20))));
  }
  for (const std::string_view mark : kLong) {
    if (rest[0] != mark[0] || !rest.starts_with(mark)) continue;
    offset_ += mark.size();
    return;
  }
  if (std::string_view(",;:{}[]()<>+-*/%!~&|^?=@").find(rest[0]) == std::string_view::npos) {
    fail(position(), fmt::format("unexpected character '{}'", printable(rest.substr(0, 1))));
  }
  ++offset_;
}

std::string unquoted(std::string_view literal) {
  literal = literal.substr(1, literal.size() - 2);
  std::string text;
  while (!literal.empty()) {
    std::uint8_t byte = 0;
    std::size_t length = 1;
    if (literal[0] == '\\' && literal.size() >= 4 && read_all(literal.substr(1, 3), byte, 8) == std::errc{}) {
      text += static_cast<char>(byte);
      length = 4;
    } else {
      // Other backslashes stay: old compilers wrote Windows paths as they were.
      if (literal.starts_with("\\\\") || literal.starts_with("\\\"")) length = 2;
      text += literal[length - 1];
    }
    literal.remove_prefix(length);
  }
  return text;
}

}  // namespace kernscope::core::ptx
