#pragma once

#include "emulator/compiler/ir/program_ir.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator::opencl {

/// Fills in the program's module (unoptimised), kernels, members and log.
void run_clang(const ProgramSource& source, ProgramIR& program);

}  // namespace kernscope::core::emulator::opencl
