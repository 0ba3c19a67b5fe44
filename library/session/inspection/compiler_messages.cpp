#include "library/session/inspection/compiler_messages.hpp"

#include <charconv>

#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

/// Takes ":12" or "(12" from the end of the text.
unsigned take_number(std::string_view& text) {
  const std::size_t mark = text.find_last_not_of("0123456789");
  if (mark == std::string_view::npos || mark + 1 == text.size() || (text[mark] != ':' && text[mark] != '('))
    return 0;
  unsigned number = 0;
  std::from_chars(text.begin() + mark + 1, text.end(), number);
  text = text.substr(0, mark);
  return number;
}

/// "FILE:LINE:COLUMN" or "FILE(LINE)"
SourceLocation parse_place(std::string_view text) {
  const bool has_column = !text.ends_with(')');
  text.remove_suffix(has_column ? 0 : 1);
  const unsigned last = take_number(text);
  const unsigned line = has_column ? take_number(text) : 0;
  return line != 0 ? SourceLocation{std::string(text), line, last} : SourceLocation{std::string(text), last};
}

}  // namespace

std::vector<CompilerMessage> messages_in(std::string_view log) {
  std::vector<CompilerMessage> messages;
  for (const std::string& line : split(log, '\n')) {
    std::size_t label = std::string::npos;
    for (const char* words : {": error", ": fatal error", ": catastrophic error", ": warning"})
      label = std::min(label, line.find(words));
    const std::size_t text = label == std::string::npos ? label : line.find(": ", label + 1);
    // The lines that quote the source are indented.
    if (text == std::string::npos || line.starts_with(' ')) continue;
    const SourceLocation where = parse_place(std::string_view(line).substr(0, label));
    if (where.line != 0)
      messages.push_back(
          {where, line[label + 2] == 'w' ? Severity::Warning : Severity::Error, line.substr(text + 2)});
  }
  return messages;
}

}  // namespace kernscope::core
