#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <bit>
#include <set>

#include "model/languages/ptx/constants.hpp"
#include "model/languages/ptx/grammar.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::ptx {
namespace {

constexpr std::size_t kMaxDimensions = 32;
constexpr std::uint64_t kMaxAlignment = std::uint64_t{1} << 30;

struct SpaceRow {
  std::string_view name;
  StateSpace space;
};

constexpr auto kSpaces = std::to_array<SpaceRow>({
    {".reg", StateSpace::Register},
    {".param", StateSpace::Parameter},
    {".local", StateSpace::Local},
    {".shared", StateSpace::Shared},
    {".global", StateSpace::Global},
    {".const", StateSpace::Constant},
    {".tex", StateSpace::Texture},
});

std::optional<StateSpace> accept_space(Reader& reader) {
  const SpaceRow* row = find_named(kSpaces, reader.peek().text);
  if (row == nullptr) return std::nullopt;
  reader.take();
  // Before ISA 2.2, constant memory had numbered banks.
  if (row->space == StateSpace::Constant && reader.accept("[")) {
    reader.small_integer("a constant bank");
    reader.expect("]");
  }
  return row->space;
}

std::uint64_t read_alignment(Reader& reader) {
  const Token token = reader.expect(Token::Kind::Integer, "an alignment");
  if (!std::has_single_bit(token.bits) || token.bits > kMaxAlignment) {
    reader.fail(token.at, fmt::format("an alignment must be a power of two up to 2^30, not {}", token.bits));
  }
  return token.bits;
}

std::uint64_t element_size(const Variable& variable) {
  return (bits_of(variable.type) + 7) / 8 * variable.components;
}

/// What the names of one declaration share: everything before the first of them.
Variable read_specifiers(Reader& reader) {
  Variable variable;
  std::optional<StateSpace> space;
  std::optional<Type> type;
  std::optional<std::uint64_t> alignment;
  for (variable.managed = read_attributes(reader); reader.sees(Token::Kind::Directive);
       variable.managed |= read_attributes(reader)) {
    if (!space) {
      space = accept_space(reader);
      if (space) continue;
    }
    const Token token = reader.take();
    if (token.text == ".align") {
      alignment = read_alignment(reader);
    } else if (token.text == ".v2" || token.text == ".v4" || token.text == ".v8") {
      variable.components = token.text[2] - '0';
    } else if (token.text == ".ptr") {
      variable.points_to = accept_space(reader).value_or(StateSpace::Generic);
      if (reader.accept(".align")) read_alignment(reader);
    } else {
      type = type ? std::nullopt : find_type(token.text.substr(1));
      if (!type) reader.fail(token.at, fmt::format("unexpected '{}' in a declaration", token.text));
    }
  }
  if (!space) reader.fail_expected("a state space such as .reg");
  if (!type) reader.fail_expected("a type such as .b32");
  variable.space = *space;
  variable.type = *type;
  variable.alignment = alignment.value_or(element_size(variable));
  if (variable.type == Type::Pred && variable.space != StateSpace::Register) {
    reader.fail(reader.peek().at, "a predicate must be declared in .reg");
  }
  return variable;
}

/// A leading length of 0 counts as 1, so that an initialiser's strides are known to fit.
std::uint64_t checked_size(const Reader& reader, const Variable& variable) {
  std::uint64_t size = element_size(variable);
  for (const std::uint64_t length : variable.shape) {
    if (length > kMaxBufferBytes / size) {
      reader.fail(variable.at, fmt::format("'{}' is larger than 256 GiB", variable.name));
    }
    size *= std::max<std::uint64_t>(length, 1);
  }
  return !variable.shape.empty() && variable.shape[0] == 0 ? 0 : size;
}

void read_shape(Reader& reader, Variable& variable) {
  while (reader.accept("[")) {
    const Position at = reader.peek().at;
    const std::uint64_t length = reader.sees("]") ? 0 : read_integer(reader);
    if (length == 0 && !variable.shape.empty())
      reader.fail(at, "only an array's first length may be left out or 0");
    if (variable.shape.size() == kMaxDimensions) {
      reader.fail(at, fmt::format("an array may have at most {} dimensions", kMaxDimensions));
    }
    variable.shape.push_back(length);
    reader.expect("]");
  }
}

Variable read_declarator(Reader& reader, Variable variable) {
  variable.at = reader.peek().at;
  variable.name = reader.name("a name to declare");
  if (reader.accept("<")) {
    variable.range = reader.small_integer("a number of registers");
    reader.expect(">");
  } else {
    read_shape(reader, variable);
  }
  variable.size = checked_size(reader, variable);
  return variable;
}

}  // namespace

bool read_attributes(Reader& reader) {
  bool is_managed = false;
  while (reader.accept(".attribute")) {
    is_managed |= reader.peek_second().text == ".managed";
    reader.skip_group("(", ")");
  }
  return is_managed;
}

bool sees_declaration(const Reader& reader) {
  return reader.sees(".align") || find_named(kSpaces, reader.peek().text) != nullptr;
}

std::vector<Variable> read_declaration(Reader& reader, bool external) {
  Variable common = read_specifiers(reader);
  common.external = external;
  std::vector<Variable> variables;
  do {
    Variable variable = read_declarator(reader, common);
    if (!variable.range && reader.accept("=")) {
      read_initialiser(reader, variable);
      variable.size = checked_size(reader, variable);
    }
    variables.push_back(std::move(variable));
  } while (reader.accept(","));
  reader.expect(";");
  return variables;
}

std::vector<Variable> read_parameters(Reader& reader) {
  std::vector<Variable> parameters;
  std::set<std::string> names;
  reader.expect("(");
  if (reader.accept(")")) return parameters;
  do {
    const Position at = reader.peek().at;
    Variable parameter = read_declarator(reader, read_specifiers(reader));
    if (parameter.range ||
        (parameter.space != StateSpace::Parameter && parameter.space != StateSpace::Register)) {
      reader.fail(at, "a parameter must be a single .param or .reg variable");
    }
    if (parameter.name != "_" && !names.insert(parameter.name).second) {
      reader.fail(parameter.at, fmt::format("there is already a parameter called '{}'", parameter.name));
    }
    parameters.push_back(std::move(parameter));
  } while (reader.accept(","));
  if (!reader.accept(")")) reader.fail_expected("',' or ')'");
  return parameters;
}

}  // namespace kernscope::core::ptx
