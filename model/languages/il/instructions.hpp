#pragma once

#include "model/languages/il/flow.hpp"
#include "model/languages/il/registers.hpp"

namespace kernscope::core::il {

// Each writes the code of the registers' present statement.

void write_arithmetic(Registers& registers);
void write_memory_access(Registers& registers);

/// The macro that compares the bits of two floats as the statement's _relop says.
std::string test_of(const Statement& statement);

/// Writes the main body, with a copy of each function at each of its calls: they share all registers, which
/// so stay plain variables. Returns the warnings of unwritten registers.
std::vector<Finding> write_bodies(const Bodies& bodies, const Statement& end, Registers& registers);

}  // namespace kernscope::core::il
