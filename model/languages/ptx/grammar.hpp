#pragma once

#include <vector>

#include "model/languages/ptx/debug_directives.hpp"
#include "model/languages/ptx/reader.hpp"

namespace kernscope::core::ptx {

// The parts of PTX's grammar, each read by the file of its name.

/// Reads what follows a variable's '='. Sets its bytes and pointers, and the length of a leading `[]`.
void read_initialiser(Reader& reader, Variable& variable);

/// Writes the low `size` bytes of `bits`, little-endian and zero-extended.
void store_bits(std::byte* to, std::uint64_t bits, unsigned size);

/// Whether the next token starts a variable's declaration.
bool sees_declaration(const Reader& reader);

/// From the state space to the semicolon.
std::vector<Variable> read_declaration(Reader& reader, bool external);

/// A function's parameters or results, with their parentheses.
std::vector<Variable> read_parameters(Reader& reader);

/// Skips any `.attribute(...)`, and returns whether one is `.managed`.
bool read_attributes(Reader& reader);

/// From the guard or opcode to the semicolon.
Instruction read_instruction(Reader& reader);

/// From `.entry` or `.func` to the end of the declaration or the body.
Function read_function(Reader& reader, DebugDirectives& debug, unsigned version, bool outlines);

/// From a function's `{` to its `}`.
void read_body(Reader& reader, DebugDirectives& debug, Function& function, bool declares_parameters);
/// The same, for Function::outlined.
void read_outline(Reader& reader, DebugDirectives& debug, Function& function);

/// Skips a `.pragma` if it comes next: they only tune the assembler.
bool accept_pragma(Reader& reader);

/// Reads any `.visible`, `.weak`, `.common` and `.extern`, and says whether the last was among them.
bool read_linkage(Reader& reader);

}  // namespace kernscope::core::ptx
