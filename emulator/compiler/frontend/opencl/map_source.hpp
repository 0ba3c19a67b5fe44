#pragma once

#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator::opencl {

/// Makes the program's SourceMap from Clang's debug information, and marks its lines and assignments.
void map_source(ProgramIR& program);

}  // namespace kernscope::core::emulator::opencl
