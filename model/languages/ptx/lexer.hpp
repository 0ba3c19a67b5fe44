#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/languages/ptx/syntax.hpp"

namespace kernscope::core::ptx {

struct Token {
  enum class Kind : std::uint8_t { Word, Directive, Integer, Single, Double, String, Punctuation, End };
  Kind kind = Kind::End;
  Position at;
  std::string_view text;   ///< As written: a directive has its dot, and a string its quotes.
  std::uint64_t bits = 0;  ///< A number's.
  bool joined = false;     ///< Nothing stands between it and the token before.
};

/// Cuts PTX into tokens. The text must outlive them.
class Lexer {
 public:
  Lexer(std::string_view text, std::string file, Place start = {});

  [[nodiscard]] Place place_of(const Token& token) const {
    return {static_cast<std::size_t>(token.text.data() - text_.data()), token.at};
  }

  Token next();
  [[noreturn]] void fail(Position at, const std::string& message) const;

 private:
  [[nodiscard]] char peek(std::size_t ahead = 0) const;
  [[nodiscard]] Position position() const;
  [[nodiscard]] std::size_t word_end(std::size_t from) const;
  [[nodiscard]] std::size_t decimal_end() const;
  void advance_to(std::size_t offset);
  void skip_blanks();
  Token::Kind scan(Token& token);
  Token::Kind scan_number(Token& token);
  void scan_directive();
  void scan_string();
  void scan_punctuation();

  std::string_view text_;
  std::string file_;
  std::size_t offset_;
  std::size_t line_start_;
  unsigned line_;
};

/// A String token's characters.
std::string unquoted(std::string_view literal);

}  // namespace kernscope::core::ptx
