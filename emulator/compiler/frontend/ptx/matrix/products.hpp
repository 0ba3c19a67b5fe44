#pragma once

#include "emulator/abi/matrix_fragment.hpp"
#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

void emit_mma(Emitter& emitter);
void emit_wmma_mma(Emitter& emitter);

/// Whether some wmma.mma of this size has such an operand.
bool is_wmma_operand(matrix::Role role, matrix::Dimensions size, matrix::Element element);

void emit_wmma_load(Emitter& emitter);
void emit_wmma_store(Emitter& emitter);

}  // namespace kernscope::core::emulator::ptx
