#pragma once

#include "emulator/ir/program_ir.hpp"

namespace llvm {
class Function;
}

// Rewrites of Clang's own ways of putting things into kernel IR's.
namespace kernscope::emulator::opencl {

/// Clang emits a kernel as a stub that calls its body. The body takes the stub's name.
void unwrap_kernels(ProgramIR& program);

/// Clang compiles `p[i].x = 1` as a load and a store of the whole vector, and moves a 3-vector as 4 lanes.
/// This records the lanes that the source touches, so that the others cause no findings.
void narrow_vector_accesses(llvm::Function& function);

/// Turns member annotations, traps and __builtin_unreachable into primitives, and drops mere hints.
void lower_clang_builtins(llvm::Function& function);

}  // namespace kernscope::emulator::opencl
