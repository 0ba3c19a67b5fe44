#pragma once

#include <map>
#include <string>

#include "model/languages/stencil/stencil.hpp"
#include "model/toml/toml_value.hpp"

namespace kernscope::core::stencil {

/// What a name stands for: a constant, a grid (as AtPoint) or a table.
using Names = std::map<std::string, Expression>;

/// Throws InputError at `place` if the name is taken, or is not one that an expression could spell.
void define(Names& names, const std::string& name, Expression meaning, const TomlValue& place);

/// Fails at `place` if the stencil's type cannot hold it.
double checked_number(double number, Scalar type, const TomlValue& place);

/// Only a term has a neighbour.
Expression parse_expression(const TomlValue& text, const Stencil& stencil, const Names& names, bool is_term);

}  // namespace kernscope::core::stencil
