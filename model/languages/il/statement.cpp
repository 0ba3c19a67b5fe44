#include "model/languages/il/statement.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/languages/il/opcodes.hpp"
#include "model/support/text.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::il {
namespace {

constexpr std::string_view kSpaces = " \t\r";

bool is_space(char letter) { return kSpaces.find(letter) != std::string_view::npos; }

/// The opcode with its options. A space may stand before an option and inside its parentheses.
std::size_t head_length(std::string_view line) {
  bool is_inside = false;
  for (std::size_t at = 0; at < line.size(); ++at) {
    if (line[at] == '(' || line[at] == ')') is_inside = line[at] == '(';
    if (!is_inside && is_space(line[at]) && !trimmed(line.substr(at)).starts_with('_')) return at;
  }
  return line.size();
}

void read_operands(Statement& statement, std::string_view text) {
  if (text.empty()) return;
  int depth = 0;
  char last = ',';
  statement.operands.emplace_back();
  for (std::size_t at = 0; at < text.size(); ++at) {
    const char letter = text[at];
    if (is_space(letter)) continue;
    if (letter == '(' || letter == '[') ++depth;
    if (letter == ')' || letter == ']') --depth;
    if (depth == 0 && last != ',' && letter != ',' && letter != '_' && letter != ']' && letter != ')' &&
        is_space(text[at - 1]))
      statement.fail(fmt::format("a comma is missing before '{}'", text.substr(at)));
    last = letter;
    if (letter == ',' && depth == 0) {
      statement.operands.emplace_back();
    } else {
      statement.operands.back() += letter;
    }
  }
  if (std::ranges::count(statement.operands, "") != 0) statement.fail("an operand is missing beside a comma");
}

Statement read_statement(std::string_view line, SourceLocation where) {
  Statement statement{std::move(where)};
  std::string head(line.substr(0, head_length(line)));
  const std::string_view rest = trimmed(line.substr(head.size()));
  std::erase_if(head, is_space);
  std::tie(statement.opcode, statement.family) = blame(statement.where, [&] { return find_opcode(head); });
  statement.options = statement.parse_options(std::string_view(head).substr(statement.opcode.size()));
  read_operands(statement, rest);
  return statement;
}

}  // namespace

bool is_among(std::string_view word, std::string_view words) {
  return !word.empty() && std::ranges::count(split(words, ' '), word) != 0;
}

void Statement::fail(const std::string& message) const { throw InputError(where, message); }

bool Statement::has(std::string_view option) const { return find_named(options, option) != nullptr; }

void Statement::allow(std::string_view names) const {
  for (const Option& option : options) {
    if (names.empty()) fail(fmt::format("'{}' takes no option, but has _{}", opcode, option.name));
    if (!is_among(option.name, names))
      fail(fmt::format("'{}': {}", opcode, unknown_name("option", option.name, split(names, ' '))));
    if (&option != find_named(options, option.name)) fail(fmt::format("_{} is given twice", option.name));
  }
}

std::string Statement::choice(std::string_view option, std::string_view choices) const {
  const Option* found = find_named(options, option);
  if (found == nullptr || found->arguments.size() != 1 || !is_among(found->arguments.front(), choices))
    fail(fmt::format("'{}' needs _{}({})", opcode, option, fmt::join(split(choices, ' '), "|")));
  return found->arguments.front();
}

std::uint32_t Statement::number_of(std::string_view option) const {
  const Option* found = find_named(options, option);
  if (found == nullptr || found->arguments.size() != 1)
    fail(fmt::format("'{}' needs _{}(N)", opcode, option));
  return integer(found->arguments.front(), 0, UINT16_MAX);
}

std::int64_t Statement::integer(std::string_view text, std::int64_t least, std::int64_t most) const {
  const std::optional<Number> number = parse_number(text);
  const Integer* whole = number ? std::get_if<Integer>(&*number) : nullptr;
  if (whole == nullptr || *whole < least || *whole > most)
    fail(fmt::format("'{}' needs a whole number from {} to {}, not '{}'", opcode, least, most, text));
  return static_cast<std::int64_t>(*whole);
}

void Statement::need_operands(std::size_t count) const {
  if (operands.size() != count)
    fail(fmt::format("'{}' takes {}, not {}", opcode, counted(count, "operand"), operands.size()));
}

std::vector<Option> Statement::parse_options(std::string_view text) const {
  std::vector<Option> found;
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("_(.", 1), text.size());
    if (text.front() != '_' || end == 1)
      fail(fmt::format("expected an option such as _neg(x) at '{}'", text));
    found.push_back({std::string(text.substr(1, end - 1))});
    text.remove_prefix(end);
    if (!text.starts_with('(')) continue;
    const std::size_t close = text.find(')');
    if (close == std::string_view::npos) fail(fmt::format("the '(' of _{} is not closed", found.back().name));
    found.back().arguments = split(text.substr(1, close - 1), ',');
    text.remove_prefix(close + 1);
  }
  return found;
}

std::vector<Statement> read_statements(const ProgramSource& source) {
  std::vector<Statement> statements;
  unsigned number = 0;
  for (const std::string& line : split(source.text, '\n')) {
    ++number;
    const std::string code = lower_case(trimmed(std::string_view(line).substr(0, line.find(';'))));
    if (!code.empty()) statements.push_back(read_statement(code, {source.path.string(), number}));
  }
  return statements;
}

}  // namespace kernscope::core::il
