#include "model/source/names.hpp"

#include <cxxabi.h>
#include <fmt/format.h>

#include <algorithm>
#include <cstdlib>
#include <memory>

#include "model/support/text.hpp"

namespace kernscope::core::cuda {
namespace {

struct Demangled {
  std::string name;
  std::string parameters;  ///< With their parentheses; empty for a variable.
};

/// Erases the scopes that the source never names: anonymous namespaces, and NVCC's for internal linkage.
void erase_hidden_scopes(std::string& text) {
  for (const std::string_view start : {"(anonymous namespace)", "_INTERNAL_"}) {
    for (std::size_t at = text.find(start); at != std::string::npos; at = text.find(start, at)) {
      const std::size_t end = text.find_first_of(":(<>, ", at + start.size());
      const bool is_scope = (at == 0 || std::string_view(" (<:").find(text[at - 1]) != std::string::npos) &&
                            end != std::string::npos && text[end] == ':';
      if (is_scope) {
        text.erase(at, end + 2 - at);
      } else {
        ++at;
      }
    }
  }
}

/// Where a function's parameter list starts, or the end of a variable's name.
std::size_t parameters_start(std::string_view text) {
  const std::size_t close = text.rfind(')');
  if (close == std::string_view::npos || text.find_first_of(":>}", close) != std::string_view::npos) {
    return text.size();
  }
  int depth = 0;
  for (std::size_t at = close + 1; at-- > 0;) {
    if (text[at] == ')') ++depth;
    if (text[at] == '(' && --depth == 0) return at;
  }
  return text.size();
}

/// What follows the last `separator` that is outside all brackets and before any operator's name.
std::string_view after_last(std::string_view text, char separator) {
  std::size_t start = 0;
  int round = 0;
  int angle = 0;
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    const bool outside = round == 0 && angle == 0;
    if (outside && text.substr(at).starts_with("operator") &&
        (at == 0 || text[at - 1] == ' ' || text[at - 1] == ':')) {
      break;
    }
    if (outside && letter == separator) start = at + 1;
    if (letter == '(' || letter == '{') ++round;
    if (letter == ')' || letter == '}') --round;
    if (round == 0 && letter == '<') ++angle;
    if (round == 0 && letter == '>') --angle;
  }
  return text.substr(start);
}

Demangled demangle(std::string_view symbol) {
  if (!symbol.starts_with("_Z")) return {std::string(symbol)};
  // Compilers number their copies of a function after a dollar sign.
  const std::string mangled(symbol.substr(0, std::min(symbol.find("_$_"), symbol.find('$'))));
  const std::unique_ptr<char, decltype(&std::free)> result(
      abi::__cxa_demangle(mangled.c_str(), nullptr, nullptr, nullptr), &std::free);
  if (!result) return {std::string(symbol)};
  std::string text = result.get();
  erase_hidden_scopes(text);
  const std::size_t split = parameters_start(text);
  std::string_view name = std::string_view(text).substr(0, split);
  if (symbol.starts_with("_ZZ")) {
    name = after_last(name, ':');
  } else if (split < text.size() && name.ends_with('>')) {
    name = after_last(name, ' ');  // Only a template's name starts with its result type.
  }
  return {std::string(name), text.substr(split)};
}

std::string without_spaces(std::string_view name) {
  std::string text(name);
  std::erase(text, ' ');
  return text;
}

}  // namespace

std::string source_name(std::string_view symbol) { return demangle(symbol).name; }

std::string source_name_with_parameters(std::string_view symbol) {
  const auto [name, parameters] = demangle(symbol);
  return name + parameters;
}

bool same_name(std::string_view a, std::string_view b) { return without_spaces(a) == without_spaces(b); }

bool answers_to(const KernelSignature& kernel, std::string_view name) {
  return same_name(kernel.name, name) || kernel.symbol == name ||
         same_name(source_name_with_parameters(kernel.symbol), name);
}

}  // namespace kernscope::core::cuda
