#pragma once

#include <memory>

#include "emulator/debugger/expression/names.hpp"

namespace kernscope::core::emulator::debug {

/// A checked expression, with the types that it has made.
struct Expression {
  std::shared_ptr<TypeTable> types;
  Term term;
};

/// Throws InputError for a mistake of syntax, name or type.
Expression parse_expression(std::string_view text, const Names& names);
/// The same, as a bool.
Expression parse_condition(std::string_view text, const Names& names);

/// In brackets, if an index or a member could not follow it as it is.
std::string as_operand(const std::string& text);

}  // namespace kernscope::core::emulator::debug
