#pragma once

#include "emulator/debugger/expression/term.hpp"

// The names that every expression knows: ids and sizes in all three languages, and a few functions.
namespace kernscope::core::emulator::debug {

std::optional<Term> builtin_value(TypeTable& types, std::string_view name);

/// Throws InputError for an unknown function or the wrong arguments.
Term builtin_call(TypeTable& types, std::string_view name, const std::vector<Term>& arguments);

}  // namespace kernscope::core::emulator::debug
