#pragma once

#include <llvm/ADT/SetVector.h>
#include <llvm/Transforms/Utils/FunctionComparator.h>

#include <set>

#include "emulator/compiler/ir/primitives.hpp"

namespace kernscope::core::emulator::simd {

llvm::SmallVector<llvm::Type*> types_of(llvm::ArrayRef<llvm::Value*> values);

/// The code that runs after one block's instructions and before another's. All paths from `from` reach `to`.
struct Stretch {
  Stretch(llvm::BasicBlock* from, llvm::BasicBlock* to);

  llvm::BasicBlock* from;
  llvm::BasicBlock* to;
  llvm::SetVector<llvm::BasicBlock*> between;
};

/// Copies of stretches that seldom run. Those that differ only in their sites become one function.
class ColdCopies {
 public:
  /// Calls a copy at `builder`. The call gives a struct of `outputs`, which are values of the stretch or phis
  /// of `to`.
  llvm::CallInst* call(Builder& builder, const Stretch& stretch, llvm::ArrayRef<llvm::Value*> outputs);

 private:
  struct ByCode {
    bool operator()(const llvm::Function* a, const llvm::Function* b) const {
      return llvm::FunctionComparator(a, b, numbers).compare() < 0;
    }
    llvm::GlobalNumberState* numbers;
  };

  llvm::GlobalNumberState numbers_;
  std::set<llvm::Function*, ByCode> functions_{ByCode{&numbers_}};
};

/// Makes a serial function of the code between each BeginSerial and its EndSerial.
void outline_serial_code(llvm::Function& function);

}  // namespace kernscope::core::emulator::simd
