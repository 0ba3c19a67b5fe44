#pragma once

#include <vector>

#include "model/languages/ptx/reader.hpp"

namespace kernscope::core::ptx {

/// Whether the next token starts a variable's declaration.
bool sees_declaration(const Reader& reader);

/// From the state space to the semicolon.
std::vector<Variable> read_declaration(Reader& reader, bool external);

/// A function's parameters or results, with their parentheses.
std::vector<Variable> read_parameters(Reader& reader);

/// Skips any `.attribute(...)`, and returns whether one is `.managed`.
bool read_attributes(Reader& reader);

}  // namespace kernscope::core::ptx
