#pragma once

#include <string>
#include <string_view>

namespace kernscope::core {

/// As `split_words` reads it back.
inline std::string shell_word(std::string_view word) {
  std::string text;
  for (const char letter : word) {
    if (letter == '\t' || letter == '\n') {
      text += {'\'', letter, '\''};
      continue;
    }
    if (letter == '"' || letter == '\'' || letter == ' ') text += '\\';
    text += letter;
  }
  return text;
}

}  // namespace kernscope::core
