#pragma once

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolution.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/Module.h>

namespace kernscope::core::emulator {

/// A function's scalar evolution, with the analyses that it rests on.
struct Evolution {
  explicit Evolution(llvm::Function& function)
      : dominators(function),
        loops(dominators),
        target(function.getParent()->getTargetTriple()),
        library(target),
        assumptions(function),
        scalars(function, library, assumptions, dominators, loops) {}

  llvm::DominatorTree dominators;
  llvm::LoopInfo loops;
  llvm::TargetLibraryInfoImpl target;
  llvm::TargetLibraryInfo library;
  llvm::AssumptionCache assumptions;
  llvm::ScalarEvolution scalars;
};

}  // namespace kernscope::core::emulator
