#pragma once

#include <vector>

#include "emulator/abi/kernel_layout.hpp"

namespace llvm {
class AllocaInst;
class DILocation;
class DIVariable;
class GlobalVariable;
class Instruction;
class Value;
}  // namespace llvm

// Reads the user's names and lines from debug information.
namespace kernscope::core::emulator {

/// The instruction's location or, if it has none, that of the nearest one in its block. May be null.
const llvm::DILocation* nearest_location(const llvm::Instruction& instruction);

SourceLocation source_location(const llvm::DILocation* location);
SourceLocation location_of(const llvm::DIVariable& variable);

/// A note for each inlined call that leads to `location`, innermost first.
std::vector<Note> inlined_calls(const llvm::DILocation* location);

/// For a global or an alloca that has no debug information to read.
void set_declaration(llvm::Value& variable, const Declaration& declaration);

Declaration declaration_of(const llvm::GlobalVariable& global);
Declaration declaration_of(llvm::AllocaInst& variable);

}  // namespace kernscope::core::emulator
