#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator {

/// The symbol of the Region that resumes from `point`.
inline std::string region_name(std::uint32_t point) { return "region." + std::to_string(point); }
/// The same in lanes. Its range of x starts and ends on multiples of their number.
inline std::string wide_region_name(std::uint32_t point) { return "wide." + region_name(point); }

/// Turns one kernel into checked, unoptimised host IR. Throws InputError or LimitExceeded.
std::unique_ptr<llvm::Module> lower_kernel(const ProgramIR& program, const KernelSignature& signature,
                                           const Specialisation& specialisation, KernelLayout& layout);

}  // namespace kernscope::core::emulator
