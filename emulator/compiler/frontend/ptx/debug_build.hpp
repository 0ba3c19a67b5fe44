#pragma once

#include <string>

#include "emulator/compiler/ir/program_ir.hpp"
#include "model/languages/cuda/ptx_program.hpp"

// An optimiser assumes that a kernel is correct, and so removes the very faults that are to be found: it
// gives an unset variable any value that suits it, and keeps a small array in registers. So CUDA C++ is
// checked in a build with -G.
namespace kernscope::core::emulator::ptx {

/// With the probes of type_probes.hpp, as far as they compile. Throws as cuda::load_program does.
cuda::PtxProgram load_debug_build(ProgramSource source, Purpose purpose);

/// Whether the options ask for optimised code by name.
bool insists_on_optimising(const ProgramSource& source);

/// Whether a launch of it would be refused, as unsupported or too large. Without optimisation, dead code
/// counts.
bool would_be_refused(const ProgramIR& program, const KernelSignature& kernel);

}  // namespace kernscope::core::emulator::ptx
