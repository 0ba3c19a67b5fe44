#pragma once

#include <memory>

#include "emulator/abi/compiled_kernel.hpp"
#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator {

/// Runs the passes, unless the code cache has their result. The regions are compiled later.
std::unique_ptr<CompiledKernel> compile_kernel(const ProgramIR& program, const KernelSignature& signature,
                                               const Specialisation& specialisation);

}  // namespace kernscope::core::emulator
