#pragma once

#include <vector>

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

// Each file of this folder has a table of the instructions that it emits.
namespace kernscope::core::emulator::ptx {

std::vector<Opcode> integer_opcodes();
std::vector<Opcode> logic_opcodes();
std::vector<Opcode> bit_field_opcodes();
std::vector<Opcode> comparison_opcodes();
std::vector<Opcode> float_opcodes();
std::vector<Opcode> approximation_opcodes();
std::vector<Opcode> conversion_opcodes();
std::vector<Opcode> video_opcodes();

/// `div`, `rcp` and `sqrt` with .approx or .full. False if the instruction asks for a rounded result instead.
bool emit_if_approximate(Emitter& emitter);

/// Takes the operator, such as .lt, with which two values of `type` are compared.
llvm::CmpInst::Predicate take_comparison(Emitter& emitter, Type type);

}  // namespace kernscope::core::emulator::ptx
