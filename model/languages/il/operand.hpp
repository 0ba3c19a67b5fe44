#pragma once

#include <array>
#include <string>

#include "model/languages/il/statement.hpp"

namespace kernscope::core::il {

inline constexpr unsigned kComponents = 4;
inline constexpr std::string_view kComponentNames = "xyzw";

enum class Bank : std::uint8_t {
  Temporary,
  Literal,
  Constant,
  Indexed,
  Global,
  Position,
  Output,
  Id,
  Memory
};

struct Operand {
  Bank bank = Bank::Temporary;
  std::string name;  ///< As the generated code spells it.
  unsigned number = 0;
  // An index is the sum of these two.
  std::vector<Operand> index_components;
  std::int64_t index_offset = 0;
  /// For a source, what each component takes, of "xyzw01". For a destination, its own letter, '_', '0' or
  /// '1'.
  std::array<char, kComponents> components{'x', 'y', 'z', 'w'};
  bool names_a_pair = false;  ///< Its swizzle has two letters, which is how a double is written.
  std::vector<Option> modifiers;
};

// These throw InputError at the statement.
Operand parse_source(const Statement& statement, std::string_view text);
Operand parse_destination(const Statement& statement, std::string_view text);

}  // namespace kernscope::core::il
