#pragma once

#include "model/languages/il/registers.hpp"

// Each writes the code of the registers' present statement.
namespace kernscope::core::il {

void write_arithmetic(Registers& registers);
void write_memory_access(Registers& registers);

/// The macro that compares the bits of two floats as the statement's _relop says.
std::string test_of(const Statement& statement);

}  // namespace kernscope::core::il
