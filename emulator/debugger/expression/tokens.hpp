#pragma once

#include <string_view>
#include <vector>

#include "emulator/debugger/expression/term.hpp"

namespace kernscope::core::emulator::debug {

/// Words, numbers, character constants and signs. Throws InputError for anything else.
std::vector<std::string_view> split_expression(std::string_view text);

bool is_word(std::string_view token);
/// Nothing if the token is neither a number nor a character. Throws InputError for a malformed one.
std::optional<Term> literal_of(TypeTable& types, std::string_view token);

}  // namespace kernscope::core::emulator::debug
