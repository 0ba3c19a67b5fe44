#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallPtrSet.h>
#include <llvm/IR/Instructions.h>

namespace kernscope::core::emulator {

using BlockSet = llvm::SmallPtrSet<const llvm::BasicBlock*, 8>;

/// Other than its own. A phi uses it in the block that it comes from.
llvm::SmallVector<const llvm::BasicBlock*> blocks_that_use(const llvm::Instruction& value);

/// The blocks at whose start the value is still going to be used.
BlockSet blocks_that_need(const llvm::Instruction& value);

/// Whether it is a scalar or a vector that is only ever loaded and stored whole.
bool can_be_ssa(const llvm::AllocaInst& variable);

/// Whether one of the uses can come after one of the ends, with no start in between.
bool may_outlive(llvm::ArrayRef<const llvm::Instruction*> uses,
                 llvm::ArrayRef<const llvm::Instruction*> starts,
                 llvm::ArrayRef<const llvm::Instruction*> ends);

/// The blocks at whose start the variable's contents may still be read.
BlockSet blocks_that_need_contents(const llvm::AllocaInst& variable);

/// No way leads from a block to one of a lower rank. The blocks of a cycle share theirs.
using BlockRanks = llvm::DenseMap<const llvm::BasicBlock*, int>;
BlockRanks rank_blocks(const llvm::Function& function);

}  // namespace kernscope::core::emulator
