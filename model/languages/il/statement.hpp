#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "model/backend/backend.hpp"

namespace kernscope::core::il {

/// `_name` or `_name(a,b)`, after an opcode or a register.
struct Option {
  std::string name;
  std::vector<std::string> arguments;
};

enum class Family : std::uint8_t { Header, Declaration, Flow, Memory, Arithmetic };

/// One line, in lower case. Its methods throw InputError at that line.
struct Statement {
  [[noreturn]] void fail(const std::string& message) const;

  [[nodiscard]] bool has(std::string_view option) const;
  /// Each list is of names with spaces between them.
  void allow(std::string_view names) const;
  /// The option's one argument, which must be among `choices`.
  [[nodiscard]] std::string choice(std::string_view option, std::string_view choices) const;
  /// The option's one argument.
  [[nodiscard]] std::uint32_t number_of(std::string_view option) const;
  [[nodiscard]] std::int64_t integer(std::string_view text, std::int64_t least, std::int64_t most) const;
  void need_operands(std::size_t count) const;
  [[nodiscard]] std::vector<Option> parse_options(std::string_view text) const;

  SourceLocation where;
  Family family = Family::Header;
  std::string opcode;
  std::vector<Option> options;
  std::vector<std::string> operands;  ///< Without spaces.
};

bool is_among(std::string_view word, std::string_view words);

/// Refuses unknown and unsupported opcodes.
std::vector<Statement> read_statements(const ProgramSource& source);

}  // namespace kernscope::core::il
