#pragma once

#include <llvm/IR/Function.h>

namespace kernscope::core::emulator {

/// Removes every promise that lets LLVM assume a kernel is right: no-overflow and fast-math flags,
/// `restrict`, assumptions, undefined values and out-of-range float conversions. From a broken promise the
/// optimiser could conclude that a check always passes.
void define_behaviour(llvm::Function& function);

/// The part of that which LLVM's own folding can undo: flags, and undefined operands.
void remove_poison(llvm::Function& function);

}  // namespace kernscope::core::emulator
