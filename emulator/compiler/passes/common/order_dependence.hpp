#pragma once

#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// Whether the kernel's results may depend on the order in which its work-items run, even without a race.
/// Needs the loops marked.
bool depends_on_order(const Kernel& kernel);

/// Whether an atomic gives the same result in any order with others of its operation.
bool commutes(const llvm::Instruction& atomic);

}  // namespace kernscope::core::emulator
