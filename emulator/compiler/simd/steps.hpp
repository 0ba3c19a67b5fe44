#pragma once

#include <llvm/IR/Function.h>

#include "emulator/compiler/simd/analysis.hpp"

namespace kernscope::core::emulator::simd {

// The steps of widen_region.cpp that come before widening.

/// Inlines the builtins, which so get vector forms with the same results, and cleans up as far as leaves each
/// check a branch of its own. The result has no switch.
void simplify(llvm::Function& function);

/// The successor that a branch of ours nearly always takes.
std::optional<unsigned> usual_successor(const llvm::Instruction& branch);

/// Makes each check that lanes could answer differently ask whether they all pass. If not, they take turns at
/// a scalar copy of it, so the usual path needs no masks and a fault is reported by the scalar code.
/// `analysis` is out of date afterwards.
void split_checks(llvm::Function& function, const Analysis& analysis);

/// A rough estimate of the wide code's time over the scalar code's, for a function whose checks are split.
double relative_cost(const Analysis& analysis);

}  // namespace kernscope::core::emulator::simd
