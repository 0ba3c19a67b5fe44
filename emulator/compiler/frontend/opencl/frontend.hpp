#pragma once

#include <memory>

#include "emulator/compiler/ir/program_ir.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator::opencl {

/// Compiles OpenCL C to kernel IR. Throws CompileError, or InputError for a bad option.
std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose);

}  // namespace kernscope::core::emulator::opencl
