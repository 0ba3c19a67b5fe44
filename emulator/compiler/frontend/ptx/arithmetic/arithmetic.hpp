#pragma once

#include <vector>

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

/// The instructions that compute a thread's registers from its registers, except `mov`.
std::vector<Opcode> arithmetic_opcodes();

/// What `atom` and `red` with .add, .min or .max make of two floating-point values of `type_of(type)`.
/// `in_global` is an i1: single-precision sums flush subnormals only in global memory.
llvm::Value* combine_atomically(Emitter& emitter, std::string_view operation, Type type, llvm::Value* old,
                                llvm::Value* operand, llvm::Value* in_global);

}  // namespace kernscope::core::emulator::ptx
