#pragma once

#include <string_view>
#include <utility>

#include "model/languages/il/statement.hpp"

namespace kernscope::core::il {

/// The longest opcode that `head` starts with. Throws InputError if there is none, or it is not supported.
std::pair<std::string, Family> find_opcode(std::string_view head);

struct Arithmetic {
  enum class Reads : std::uint8_t { OwnComponent, ComponentX, ComponentW };

  std::string_view name;
  /// A letter for each: f is a float, d a double in a pair of components, i and u an integer, and b bits that
  /// take the modifiers of floats. The result may also be c, a condition that becomes all ones or zero.
  std::string_view sources;
  char result;
  /// With {0} and so on for the sources, {mul} for the product and {test} for the comparison that the options
  /// choose. Empty if the instruction has code of its own.
  std::string_view code;
  std::string_view options;
  Reads reads = Reads::OwnComponent;
};

const Arithmetic& arithmetic_of(std::string_view opcode);

/// The macros that the instructions' code uses.
std::string_view macros();

}  // namespace kernscope::core::il
