#pragma once

#include <llvm/Analysis/LoopInfo.h>

namespace kernscope::core::emulator {

/// The atomic, volatile or cache-bypassing reads with which a loop may wait: each can come back to the same
/// address, and decides where the loop goes.
llvm::SmallVector<llvm::Instruction*> polls_in(const llvm::Loop& loop);

/// Gives them their hint, and so too the reads that look at the same flags before the loops start.
void mark_polls(llvm::Function& function, llvm::ArrayRef<llvm::Instruction*> polls);

}  // namespace kernscope::core::emulator
