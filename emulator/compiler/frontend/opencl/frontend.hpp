#pragma once

#include <memory>

#include "emulator/compiler/cache/inputs.hpp"
#include "emulator/compiler/ir/program_ir.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator::opencl {

/// Compiles OpenCL C to kernel IR. Throws CompileError, or InputError for a bad option.
std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose, FilesSeen& files);

}  // namespace kernscope::core::emulator::opencl
