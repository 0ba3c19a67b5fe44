#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/languages/ptx/lexer.hpp"
#include "model/support/immovable.hpp"

namespace kernscope::core::ptx {

/// The parser's place among the tokens, and its limits on depth and memory.
class Reader {
 public:
  /// Counts one level of nesting while it lives.
  class Nested : Immovable {
   public:
    explicit Nested(Reader& reader);
    ~Nested() { --reader_.depth_; }

   private:
    Reader& reader_;
  };

  Reader(std::string_view text, const std::string& file, Place start = {});

  [[nodiscard]] Place place() const { return lexer_.place_of(next_); }
  [[nodiscard]] const Token& peek() const { return next_; }
  /// The token after `peek()`.
  const Token& peek_second();
  [[nodiscard]] bool sees(std::string_view text) const { return next_.text == text; }
  [[nodiscard]] bool sees(Token::Kind kind) const { return next_.kind == kind; }

  Token take();
  bool accept(std::string_view text);
  void expect(std::string_view text);
  /// `what` describes the token for the error, here and below.
  Token expect(Token::Kind kind, std::string_view what);
  std::string name(std::string_view what) { return std::string(expect(Token::Kind::Word, what).text); }
  unsigned small_integer(std::string_view what);
  /// Skips from `open` to the `close` that matches it.
  void skip_group(std::string_view open, std::string_view close);

  /// Takes from an allowance in proportion to the text, for data that is larger than its spelling.
  [[nodiscard]] bool afford(std::uint64_t bytes);

  [[noreturn]] void fail(Position at, const std::string& message) const { lexer_.fail(at, message); }
  [[noreturn]] void fail_expected(std::string_view what) const;

 private:
  Lexer lexer_;
  Token next_;
  std::optional<Token> second_;
  unsigned depth_ = 0;
  std::uint64_t allowance_;
};

}  // namespace kernscope::core::ptx
