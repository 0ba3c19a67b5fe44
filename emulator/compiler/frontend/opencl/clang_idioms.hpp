#pragma once

#include "emulator/compiler/ir/program_ir.hpp"

namespace llvm {
class Function;
}

// Rewrites of Clang's own ways of putting things into kernel IR's.
namespace kernscope::core::emulator::opencl {

/// Clang emits a kernel as a stub that calls its body. The body takes the stub's name.
void unwrap_kernels(ProgramIR& program);

/// Turns member annotations, traps and __builtin_unreachable into primitives, and drops mere hints.
void lower_clang_builtins(llvm::Function& function);

}  // namespace kernscope::core::emulator::opencl
