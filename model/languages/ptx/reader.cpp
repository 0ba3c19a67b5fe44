#include "model/languages/ptx/reader.hpp"

#include <fmt/format.h>

#include <limits>
#include <utility>

#include "model/support/text.hpp"

namespace kernscope::core::ptx {
namespace {

constexpr unsigned kMaxNesting = 200;
constexpr std::uint64_t kBaseAllowance = 16 << 20;
constexpr std::uint64_t kAllowancePerCharacter = 64;

}  // namespace

Reader::Nested::Nested(Reader& reader) : reader_(reader) {
  if (reader.depth_ == kMaxNesting) {
    reader.fail(reader.peek().at, fmt::format("this is nested more than {} deep", kMaxNesting));
  }
  ++reader.depth_;
}

Reader::Reader(std::string_view text, const std::string& file, Place start)
    : lexer_(text, file, start),
      next_(lexer_.next()),
      allowance_(kBaseAllowance + kAllowancePerCharacter * text.size()) {}

const Token& Reader::peek_second() {
  if (!second_) second_ = lexer_.next();
  return *second_;
}

Token Reader::take() {
  const Token taken = std::exchange(next_, peek_second());
  second_.reset();
  return taken;
}

bool Reader::accept(std::string_view text) {
  if (!sees(text)) return false;
  take();
  return true;
}

void Reader::expect(std::string_view text) {
  if (!accept(text)) fail_expected(fmt::format("'{}'", text));
}

Token Reader::expect(Token::Kind kind, std::string_view what) {
  if (!sees(kind)) fail_expected(what);
  return take();
}

unsigned Reader::small_integer(std::string_view what) {
  const Token token = expect(Token::Kind::Integer, what);
  if (token.bits > std::numeric_limits<unsigned>::max()) {
    fail(token.at, fmt::format("{} is too large for {}", token.bits, what));
  }
  return static_cast<unsigned>(token.bits);
}

void Reader::skip_group(std::string_view open, std::string_view close) {
  const Position start = next_.at;
  expect(open);
  for (std::size_t depth = 1; depth > 0; take()) {
    if (sees(Token::Kind::End)) fail(start, fmt::format("this '{}' is never closed", open));
    if (sees(open)) ++depth;
    if (sees(close)) --depth;
  }
}

bool Reader::afford(std::uint64_t bytes) {
  if (bytes > allowance_) return false;
  allowance_ -= bytes;
  return true;
}

void Reader::fail_expected(std::string_view what) const {
  fail(next_.at,
       fmt::format("expected {}, but found {}", what,
                   sees(Token::Kind::End) ? "the end of the file"
                                          : fmt::format("'{}'", printable(next_.text.substr(0, 60)))));
}

}  // namespace kernscope::core::ptx
