#pragma once

#include <llvm/IR/Function.h>

namespace kernscope::core::emulator::simd {

/// Inlines the builtins, which so get vector forms with the same results, and cleans up as far as leaves each
/// check a branch of its own. The result has no switch.
void simplify(llvm::Function& function);

}  // namespace kernscope::core::emulator::simd
