#pragma once

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

/// Finds the instruction's row and emits it, without its guard.
void emit_instruction(Emitter& emitter);

}  // namespace kernscope::core::emulator::ptx
