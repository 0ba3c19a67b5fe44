#pragma once

#include <memory>
#include <string>
#include <vector>

#include "emulator/ir/kernel_layout.hpp"
#include "model/signature.hpp"

namespace llvm {
class LLVMContext;
class Module;
}  // namespace llvm

namespace kernscope::emulator {

/// What a front end produces: kernel IR (see primitives.hpp) and the facts that IR does not keep.
struct ProgramIR {
  ProgramIR();
  ProgramIR(const ProgramIR&) = delete;
  ProgramIR& operator=(const ProgramIR&) = delete;
  ~ProgramIR();

  std::unique_ptr<llvm::LLVMContext> context;
  std::unique_ptr<llvm::Module> module;
  std::vector<KernelSignature> kernels;  ///< Each is a function of that name.
  std::vector<Member> members;
  std::vector<ProgramVariable> variables;
  std::string log;
};

/// Lists the module's global and constant variables with their initial bytes, and numbers them in the IR.
void collect_variables(ProgramIR& program);

/// Fills in each kernel's `local_bytes`.
void measure_local_variables(ProgramIR& program);

}  // namespace kernscope::emulator
