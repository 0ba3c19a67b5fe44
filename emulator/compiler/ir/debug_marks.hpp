#pragma once

#include "emulator/abi/source_map.hpp"
#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core {
class SourceLines;
}

// What front ends put in the IR of a program that is to be debugged.
namespace kernscope::core::emulator {

/// Says that code of the builder's debug location follows. With `always_stops`, even if the line is the same.
void mark_code(Builder& builder, SourceMap& map, bool always_stops = false);

/// Whether `break`, `continue`, `goto` or `return` stands there. Other jumps are the compiler's own.
bool is_jump_statement(core::SourceLines& text, const llvm::DILocation* location);

/// Some bytes of a source variable.
struct VariablePart {
  std::uint32_t variable = 0;
  std::uint32_t offset = 0;
};

/// Copies `value` to the home slot; an integer is first cut to the room that is there.
void assign(Builder& builder, const SourceMap& map, VariablePart part, llvm::Value* value);
/// Whether the instruction is one that `assign` has added.
bool only_feeds_home(const llvm::User& user);
void forget(Builder& builder, std::uint32_t variable);

/// Says that the cell holds the part, so that its loads can be made to see the user's edits.
void add_held_part(llvm::AllocaInst& cell, VariablePart part);
llvm::SmallVector<VariablePart> held_parts(const llvm::AllocaInst& cell);

/// Any other load from such a cell gets what the user has set the variable to; this one replaces that.
void mark_as_new_value(llvm::LoadInst& load);
bool is_new_value(const llvm::LoadInst& load);

SourceFrames frames_at(const llvm::DILocation* location);

}  // namespace kernscope::core::emulator
