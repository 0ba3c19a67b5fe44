#include "emulator/compiler/ir/long_blocks.hpp"

#include <llvm/IR/Instructions.h>

namespace kernscope::core::emulator {
namespace {

constexpr std::size_t kLongBlock = 1000;
constexpr std::size_t kInPiece = 200;

}  // namespace

void split_long_blocks(llvm::Function& function,
                       llvm::function_ref<bool(const llvm::Instruction&)> may_begin) {
  // The last comes first, since a split moves all that follows it.
  llvm::SmallVector<llvm::Instruction*> starts;
  for (llvm::BasicBlock& block : function) {
    if (block.isEntryBlock() || block.size() < kLongBlock) continue;
    std::size_t count = 0;
    for (llvm::Instruction& instruction : llvm::reverse(block)) {
      if (++count < kInPiece || llvm::isa<llvm::PHINode>(instruction) ||
          (may_begin && !may_begin(instruction)))
        continue;
      starts.push_back(&instruction);
      count = 0;
    }
  }
  for (llvm::Instruction* start : starts) start->getParent()->splitBasicBlock(start);
}

}  // namespace kernscope::core::emulator
