#pragma once

#include <memory>
#include <vector>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator {

/// Runs the passes, then optimises and compiles their result unless the code cache already has it.
CompiledKernel compile_kernel(const ProgramIR& program, const KernelSignature& signature,
                              const Specialisation& specialisation);

}  // namespace kernscope::core::emulator
