#pragma once

#include <optional>
#include <string>
#include <string_view>

// The one place where a file's bytes become text. Only a byte-order mark names an encoding. Bytes without one
// stay as they are, so a comment in a local code page is neither guessed at nor lost.
namespace kernscope::core {

struct Encoding {
  std::string_view mark;
  const char* name = nullptr;  ///< For iconv; null if the bytes need no conversion.
};

struct DecodedText {
  std::string text;  ///< Without the mark. Lines end in "\n" or "\r\n".
  Encoding encoding;
  bool had_bare_returns = false;  ///< Every line ended in "\r".
};

/// Nothing if the bytes are not what their mark says.
std::optional<DecodedText> decode(std::string bytes);

/// For bytes that need not be text at all: if they cannot be decoded, they stay as they are.
inline std::string decoded_or_same(const std::string& bytes) {
  return decode(bytes).value_or(DecodedText{bytes}).text;
}
/// With the mark. Line ends are left as they are.
std::optional<std::string> encode(std::string text, const Encoding& encoding);

}  // namespace kernscope::core
