#pragma once

#include <memory>

#include "emulator/compiler/ir/program_ir.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator::ptx {

/// PTX, or CUDA C++ by way of NVRTC, to kernel IR.
std::unique_ptr<ProgramIR> translate(const ProgramSource& source, Purpose purpose);

}  // namespace kernscope::core::emulator::ptx
