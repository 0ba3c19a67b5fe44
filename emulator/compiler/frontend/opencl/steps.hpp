#pragma once

#include <llvm/IR/Function.h>

#include <vector>

#include "emulator/abi/kernel_layout.hpp"
#include "emulator/compiler/cache/inputs.hpp"
#include "emulator/compiler/ir/program_ir.hpp"
#include "model/backend/backend.hpp"

namespace clang {
class ASTContext;
class Stmt;
}  // namespace clang

namespace kernscope::core::emulator::opencl {

// The steps of frontend.cpp, each in a file of its own.

/// Fills in the program's module (unoptimised), kernels, members and log.
void run_clang(const ProgramSource& source, ProgramIR& program, FilesSeen& files);

/// Defines each function that the module declares and the embedded library has.
void link_builtin_library(llvm::Module& module);

/// Clang emits a kernel as a stub that calls its body. The body takes the stub's name.
void unwrap_kernels(ProgramIR& program);

/// Turns member annotations, traps and __builtin_unreachable into primitives, and drops mere hints.
void lower_clang_builtins(llvm::Function& function);

/// Clang compiles `p[i].x = 1` as a load and a store of the whole vector, and moves a 3-vector as 4
/// components. This records the components that the source touches, so that the others cause no findings.
void narrow_vector_accesses(llvm::Function& function);

/// `p[i][k]`, with `k` not a constant, becomes an access to that one component, within the vector's bounds.
void index_components_directly(llvm::Function& function, std::vector<Member>& members);

/// Makes the program's SourceMap from Clang's debug information, and marks its lines and assignments.
void map_source(ProgramIR& program);

/// Works round two habits of Clang's in a function's body, before code is generated for it.
void prepare_body(clang::Stmt& body, const clang::ASTContext& context);

}  // namespace kernscope::core::emulator::opencl
