#include "emulator/compiler/frontend/ptx/dwarf/type_probes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>
#include <vector>

#include "model/source/cpp_tokens.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Tokens = std::span<const CppToken>;

struct Declared {
  std::vector<std::string_view> names;
  std::string_view semicolon;
};

int nesting_of(const CppToken& token) {
  if (token == "(" || token == "[" || token == "{") return 1;
  return token == ")" || token == "]" || token == "}" ? -1 : 0;
}

Declared read_declaration(Tokens tokens) {
  Declared declared;
  int brackets = 0;
  int angles = 0;
  for (std::size_t i = 1; i < tokens.size() && brackets >= 0; ++i) {
    const CppToken& token = tokens[i];
    if (brackets == 0) {
      if (angles == 0 && (token == "[" || token == "," || token == ";") && tokens[i - 1].is_word)
        declared.names.push_back(tokens[i - 1].text);
      if (token == ";") return {declared.names, token.text};
      if (token == "<") ++angles;
      if (token == ">" || token == ">>") angles -= static_cast<int>(token.text.size());
    }
    brackets += nesting_of(token);
  }
  return {};
}

/// For a statement that starts with its type's one word, and whose names may have initialisers.
Declared read_initialised(Tokens tokens) {
  Declared declared;
  int brackets = 0;
  for (std::size_t i = 1; i + 1 < tokens.size() && brackets >= 0; ++i) {
    if (brackets == 0 && tokens[i] == ";") return {declared.names, tokens[i].text};
    const bool may_be_name = i == 1 || (brackets == 0 && tokens[i - 1] == ",");
    const CppToken& next = tokens[i + 1];
    if (may_be_name && tokens[i].is_word && (next == "=" || next == "," || next == ";" || next == "{"))
      declared.names.push_back(tokens[i].text);
    brackets += nesting_of(tokens[i]);
  }
  return {};
}

bool starts_bool(Tokens tokens, std::size_t at) {
  if (tokens[at] != "bool" && tokens[at] != "auto") return false;
  const CppToken& before = tokens[tokens[at - 1] == "const" ? at - 2 : at - 1];
  return before == ";" || before == "{" || before == "}";
}

/// Text that makes what follows a probe on its line keep its column. The source's own #line would upset it.
std::string way_back(std::string_view source, std::size_t at) {
  const std::string_view rest = trimmed(source.substr(at, source.find('\n', at) - at));
  if (rest.empty() || rest.starts_with("//") || source.find("#line") != std::string_view::npos) return "";
  const std::string_view before = source.substr(0, at);
  return fmt::format("\n#line {}\n{:{}}", std::ranges::count(before, '\n') + 1, "",
                     at - (before.rfind('\n') + 1));
}

/// `read` is asked about each token inside a function. `probe` is a format for each name that it finds.
template <class Read>
std::string with_probes(std::string_view source, const Read& read, std::string_view probe) {
  std::vector<CppToken> tokens = lex_cpp(source);
  std::erase_if(tokens, [](const CppToken& token) { return token.directive != 0; });
  std::vector<Declared> declarations;
  int depth_in_function = 0;
  bool saw_parameters = false;
  for (std::size_t i = 0; i < tokens.size(); ++i) {
    if (tokens[i] == "{" && (saw_parameters || depth_in_function > 0)) ++depth_in_function;
    if (tokens[i] == "}" && depth_in_function > 0) --depth_in_function;
    saw_parameters = tokens[i] == ")" || (saw_parameters && tokens[i] != ";" && tokens[i] != "}");
    Declared declared = depth_in_function != 0 ? read(tokens, i) : Declared{};
    if (!declared.names.empty()) declarations.push_back(std::move(declared));
  }
  // A lambda's declarations end before the one that holds it.
  std::ranges::sort(declarations, {}, [](const Declared& declared) { return declared.semicolon.data(); });
  const std::string_view whole = source;
  std::string result;
  for (const Declared& declared : declarations) {
    const std::size_t length = declared.semicolon.data() + 1 - source.data();
    result += source.substr(0, length);
    source.remove_prefix(length);
    for (const std::string_view name : declared.names) result += fmt::format(fmt::runtime(probe), name);
    result += way_back(whole, whole.size() - source.size());
  }
  return result.append(source);
}

}  // namespace

std::string with_type_probes(std::string_view source) {
  const auto read = [](Tokens tokens, std::size_t at) {
    return tokens[at] == "__shared__" ? read_declaration(tokens.subspan(at)) : Declared{};
  };
  return with_probes(
      source, read, fmt::format(" decltype(&{{0}}) {}{{0}} __attribute__((unused)) = &{{0}};", kProbePrefix));
}

std::string with_bools_in_memory(std::string_view source) {
  const auto read = [](Tokens tokens, std::size_t at) {
    return starts_bool(tokens, at) ? read_initialised(tokens.subspan(at)) : Declared{};
  };
  return with_probes(source, read, R"( asm volatile("" :: "l"(&{0}));)");
}

}  // namespace kernscope::core::emulator::ptx
