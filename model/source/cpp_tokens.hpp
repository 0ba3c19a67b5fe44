#pragma once

#include <string_view>
#include <vector>

namespace kernscope::core {

struct CppToken {
  std::string_view text;  ///< Within the source.
  bool is_word = false;   ///< An identifier or a keyword.
  bool is_literal = false;
  unsigned directive = 0;  ///< Which one it is a part of, from 1; 0 outside them.

  bool operator==(std::string_view other) const { return text == other; }
};

/// Splits C or C++ as Clang's lexer does, with no preprocessing. Comments are left out.
std::vector<CppToken> lex_cpp(std::string_view source);

}  // namespace kernscope::core
