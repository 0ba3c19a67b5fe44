#pragma once

#include <llvm/IR/Instructions.h>

#include <vector>

#include "emulator/abi/kernel_layout.hpp"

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

/// "sin" for the symbol of sin(float).
std::string plain_name(llvm::StringRef symbol);

}  // namespace kernscope::core::emulator
