#pragma once

#include <string>

#include "emulator/compiler/frontend/ptx/dwarf/scopes.hpp"
#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"
#include "emulator/compiler/frontend/ptx/emit/module_scope.hpp"
#include "emulator/compiler/ir/program_ir.hpp"
#include "model/languages/cuda/ptx_program.hpp"

namespace kernscope::core::emulator::ptx {

// The steps of frontend.cpp, each in a file of its own.

// An optimiser assumes that a kernel is correct, and so removes the very faults that are to be found: it
// gives an unset variable any value that suits it, and keeps a small array in registers. So CUDA C++ is
// checked in a build with -G.

/// With the probes of type_probes.hpp, as far as they compile. Throws as cuda::load_program does.
cuda::PtxProgram load_debug_build(ProgramSource source, Purpose purpose);

/// Whether the options ask for optimised code by name.
bool insists_on_optimising(const ProgramSource& source);

/// Sets `is_read_through_cache` in a kernel of the build with -G.
void mark_cached_parameters(KernelSignature& kernel, const Module& optimised);

/// Whether a launch of it would be refused, as unsupported or too large. Without optimisation, dead code
/// counts.
bool would_be_refused(const ProgramIR& program, const KernelSignature& kernel);

/// Gives a function that the module has declared its body. Every register is an alloca.
/// `blocks` matter only if the program has a source map.
void translate_function(ModuleScope& module, const Function& source, const SourceBlocks& blocks);

/// Finds the instruction's row and emits it, without its guard.
void emit_instruction(Emitter& emitter);

/// Turns each set of functions that call one another into one loop with a stack in private memory, so that
/// it can be inlined, checked and suspended like any other code. No SSA value may live across a call.
/// With `marks_calls`, each such call gets a Descend and an Ascend. Returns whether there was any.
bool remove_recursion(llvm::Module& module, bool marks_calls);

}  // namespace kernscope::core::emulator::ptx
