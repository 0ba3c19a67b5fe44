#pragma once

#include "emulator/compiler/ir/program_ir.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

/// Runs the source's front end, unless the code cache has what Clang or NVRTC made of the same inputs.
std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose);

}  // namespace kernscope::core::emulator
