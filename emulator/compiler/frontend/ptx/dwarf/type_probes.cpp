#include "emulator/compiler/frontend/ptx/dwarf/type_probes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <span>
#include <vector>

#include "model/support/text.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Tokens = std::span<const std::string_view>;

bool is_word_letter(char letter) {
  return letter == '_' || std::isalnum(static_cast<unsigned char>(letter)) != 0;
}

/// The length of the comment, directive or literal that `text` starts with; 0 if there is none.
std::size_t ignored_length(std::string_view text) {
  if (text.starts_with("/*")) return std::min(text.find("*/", 2), text.size() - 2) + 2;
  const bool is_quoted = text.front() == '"' || text.front() == '\'';
  if (!is_quoted && !text.starts_with("//") && text.front() != '#') return 0;
  std::size_t end = 1;
  while (end < text.size() && text[end] != '\n' && (!is_quoted || text[end] != text.front())) {
    end += text[end] == '\\' ? 2 + static_cast<std::size_t>(text.substr(end + 1).starts_with("\r\n")) : 1;
  }
  return std::min(end + 1, text.size());
}

/// Words, and single marks of punctuation.
std::vector<std::string_view> tokens_of(std::string_view text) {
  std::vector<std::string_view> tokens;
  while (!text.empty()) {
    std::size_t length = ignored_length(text);
    if (length == 0) {
      length = std::max<std::size_t>(std::ranges::find_if_not(text, is_word_letter) - text.begin(), 1);
      if (std::isspace(static_cast<unsigned char>(text.front())) == 0)
        tokens.push_back(text.substr(0, length));
    }
    text.remove_prefix(length);
  }
  return tokens;
}

struct Declared {
  std::vector<std::string_view> names;
  std::string_view semicolon;
};

Declared read_declaration(Tokens tokens) {
  Declared declared;
  int brackets = 0;
  int angles = 0;
  for (std::size_t i = 1; i < tokens.size() && brackets >= 0; ++i) {
    const char mark = tokens[i].front();
    const auto is_among = [&](std::string_view marks) { return marks.find(mark) != std::string_view::npos; };
    if (brackets == 0 && angles == 0 && is_among("[,;") && is_word_letter(tokens[i - 1].front()))
      declared.names.push_back(tokens[i - 1]);
    if (brackets == 0 && mark == ';') return {declared.names, tokens[i]};
    if (brackets == 0) angles += static_cast<int>(mark == '<') - static_cast<int>(mark == '>');
    brackets += static_cast<int>(is_among("([{")) - static_cast<int>(is_among(")]}"));
  }
  return {};
}

/// For a statement that starts with its type's one word, and whose names may have initialisers.
Declared read_initialised(Tokens tokens) {
  Declared declared;
  int brackets = 0;
  for (std::size_t i = 1; i + 1 < tokens.size() && brackets >= 0; ++i) {
    const char mark = tokens[i].front();
    if (brackets == 0 && mark == ';') return {declared.names, tokens[i]};
    const bool may_be_name = i == 1 || (brackets == 0 && tokens[i - 1] == ",");
    if (may_be_name && is_word_letter(mark) &&
        std::string_view("=,;{").find(tokens[i + 1]) != std::string_view::npos)
      declared.names.push_back(tokens[i]);
    brackets += static_cast<int>(mark == '(' || mark == '[' || mark == '{');
    brackets -= static_cast<int>(mark == ')' || mark == ']' || mark == '}');
  }
  return {};
}

bool starts_bool(Tokens tokens, std::size_t at) {
  if (tokens[at] != "bool" && tokens[at] != "auto") return false;
  const std::string_view before = tokens[tokens[at - 1] == "const" ? at - 2 : at - 1];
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
  const std::vector<std::string_view> tokens = tokens_of(source);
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
