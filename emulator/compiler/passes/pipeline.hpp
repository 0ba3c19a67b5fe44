#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator {

/// Turns one kernel into checked, unoptimised host IR. Throws InputError or LimitExceeded.
std::unique_ptr<llvm::Module> lower_kernel(const ProgramIR& program, const KernelSignature& signature,
                                           const Specialisation& specialisation, KernelLayout& layout);

}  // namespace kernscope::core::emulator
