#pragma once

#include <llvm/IR/Function.h>

namespace kernscope::core::emulator {

/// LLVM numbers a block's instructions again whenever it compares two after a change, so work on a very long
/// block grows with its square. This cuts such blocks, but for the first, before instructions that
/// `may_begin` one.
void split_long_blocks(llvm::Function& function,
                       llvm::function_ref<bool(const llvm::Instruction&)> may_begin = {});

}  // namespace kernscope::core::emulator
