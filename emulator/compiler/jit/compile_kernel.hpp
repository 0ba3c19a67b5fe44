#pragma once

#include <memory>
#include <vector>

#include "emulator/abi/abi.hpp"
#include "emulator/compiler/ir/program_ir.hpp"

namespace kernscope::core::emulator {

/// Either may be null; the Suspension says which.
struct RegionCode {
  Region scalar = nullptr;
  Region wide = nullptr;
};

struct CompiledKernel {
  KernelLayout layout;
  std::vector<RegionCode> regions;   ///< By suspension point.
  std::shared_ptr<void> code;        ///< Keeps the regions loaded.
  mutable bool ran_briefly = false;  ///< The last time; the scheduler then starts it on one thread.
};

/// Runs the passes, then optimises and compiles their result unless the code cache already has it.
CompiledKernel compile_kernel(const ProgramIR& program, const KernelSignature& signature,
                              const Specialisation& specialisation);

}  // namespace kernscope::core::emulator
