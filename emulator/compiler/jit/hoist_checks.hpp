#pragma once

#include <llvm/IR/Function.h>

namespace kernscope::core::emulator {

/// Gives the short loops of an optimised region twins without the checks that can be decided beforehand.
/// Returns whether there were any.
bool hoist_checks(llvm::Function& region);

}  // namespace kernscope::core::emulator
