#pragma once

#include <llvm/ADT/SetVector.h>

#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator::simd {

/// The code that runs after one block's instructions and before another's. All paths from `from` reach `to`.
struct Stretch {
  Stretch(llvm::BasicBlock* from, llvm::BasicBlock* to);

  llvm::BasicBlock* from;
  llvm::BasicBlock* to;
  llvm::SetVector<llvm::BasicBlock*> between;
};

/// Copies the stretch into a new function, and calls that at `builder`. The call gives a struct of `outputs`,
/// which are values of the stretch or phis of `to`.
llvm::CallInst* call_copy(Builder& builder, const Stretch& stretch, llvm::ArrayRef<llvm::Value*> outputs);

/// Makes a serial function of the code between each BeginSerial and its EndSerial.
void outline_serial_code(llvm::Function& function);

}  // namespace kernscope::core::emulator::simd
