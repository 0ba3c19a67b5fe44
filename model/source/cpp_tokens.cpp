#include "model/source/cpp_tokens.hpp"

#include <clang/Lex/Lexer.h>

#include <string>

namespace kernscope::core {

std::vector<CppToken> lex_cpp(std::string_view source) {
  clang::LangOptions language;
  language.CPlusPlus = language.CPlusPlus11 = language.CPlusPlus14 = language.CPlusPlus17 = 1;
  language.LineComment = language.DollarIdents = language.RawStringLiterals = 1;
  const std::string text(source);  // The lexer needs a zero at the end.
  clang::Lexer lexer({}, language, text.data(), text.data(), text.data() + text.size());

  std::vector<CppToken> tokens;
  unsigned directives = 0;
  bool is_in_directive = false;
  clang::Token token;
  for (lexer.LexFromRawLexer(token); token.isNot(clang::tok::eof); lexer.LexFromRawLexer(token)) {
    std::string_view spelling =
        source.substr(lexer.getCurrentBufferOffset() - token.getLength(), token.getLength());
    // A token at the start of a continued line begins with the backslash.
    while (token.needsCleaning() && spelling.starts_with('\\') && spelling.find('\n') < spelling.size() - 1)
      spelling.remove_prefix(spelling.find('\n') + 1);
    if (token.isAtStartOfLine()) {
      is_in_directive = token.is(clang::tok::hash);
      directives += is_in_directive ? 1 : 0;
    }
    tokens.push_back({spelling, token.is(clang::tok::raw_identifier), token.isLiteral(),
                      is_in_directive ? directives : 0});
  }
  return tokens;
}

}  // namespace kernscope::core
