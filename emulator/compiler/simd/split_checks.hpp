#pragma once

#include "emulator/compiler/simd/analysis.hpp"

namespace kernscope::core::emulator::simd {

/// The successor that a branch of ours nearly always takes.
std::optional<unsigned> usual_successor(const llvm::Instruction& branch);

/// Makes each check that lanes could answer differently ask whether they all pass. If not, they take turns at
/// a scalar copy of it, so the usual path needs no masks and a fault is reported by the scalar code.
/// `analysis` is out of date afterwards.
void split_checks(llvm::Function& function, const Analysis& analysis);

}  // namespace kernscope::core::emulator::simd
