#pragma once

// LLVM's own promotion takes time in proportion to the whole function for each variable. This goes only
// through the blocks in which a variable is live.

#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator {

/// Is told of each read and write, block by block in reverse post-order. A variable starts as zero.
class SsaBuilder {
 public:
  /// Variables are numbered from 0.
  std::size_t add_variable(llvm::Type* type);
  void write(std::size_t variable, llvm::BasicBlock* block, llvm::Value* value);
  /// What comes from another block is a stand-in until `finish`.
  llvm::Value* read(std::size_t variable, Builder& builder);
  void finish();

 private:
  struct Variable {
    llvm::Type* type;
    llvm::SmallVector<std::pair<llvm::BasicBlock*, llvm::Value*>, 1> last_values;
    llvm::SmallVector<llvm::Instruction*, 1> stand_ins;
  };

  std::vector<Variable> variables_;
};

/// Moves variables that are only loaded and stored, as their own type, to SSA.
void promote(llvm::Function& function, llvm::ArrayRef<llvm::AllocaInst*> scalars);

/// Erases a variable, with the address arithmetic that is left on it.
void erase_variable(llvm::Instruction& address);

}  // namespace kernscope::core::emulator
