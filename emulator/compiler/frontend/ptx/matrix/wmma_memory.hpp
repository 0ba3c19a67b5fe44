#pragma once

#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

void emit_wmma_load(Emitter& emitter);
void emit_wmma_store(Emitter& emitter);

}  // namespace kernscope::core::emulator::ptx
