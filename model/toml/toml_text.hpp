#pragma once

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>

namespace kernscope::core {

inline std::string toml_string(std::string_view text) {
  std::string result = "\"";
  for (const char letter : text) {
    if (letter == '"' || letter == '\\') result += '\\';
    const bool is_control = static_cast<unsigned char>(letter) < ' ' || letter == '\x7f';
    result += is_control ? fmt::format("\\u{:04x}", int{letter}) : std::string(1, letter);
  }
  return result + '"';
}

inline std::string toml_key(const std::string& name) {
  const auto is_bare = [](unsigned char letter) {
    return letter < 0x80 && (std::isalnum(letter) != 0 || letter == '_');
  };
  return std::ranges::all_of(name, is_bare) ? name : toml_string(name);
}

}  // namespace kernscope::core
