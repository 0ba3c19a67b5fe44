#pragma once

#include <cstdint>
#include <memory>
#include <string>

#include "emulator/compiler/ir/program_ir.hpp"
#include "emulator/compiler/passes/common/size_questions.hpp"

namespace kernscope::core::emulator {

struct LoweredKernel {
  std::unique_ptr<llvm::Module> module;
  KernelLayout layout;  ///< Not yet fitted to a size.
  SizeAnswers answers;
};

/// Turns one kernel into a checked work-item function that is split at its suspension points.
/// Throws InputError or LimitExceeded.
LoweredKernel lower_kernel(const ProgramIR& program, const KernelSignature& signature,
                           const Specialisation& specialisation, const Size3& local_size);

}  // namespace kernscope::core::emulator
