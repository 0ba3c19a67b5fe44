#pragma once

#include <vector>

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

/// ldmatrix, stmatrix, movmatrix, mma and wmma.
std::vector<Opcode> matrix_opcodes();

}  // namespace kernscope::core::emulator::ptx
