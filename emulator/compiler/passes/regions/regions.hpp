#pragma once

// The passes that turn the checked work-item function into one that regions can be cut from.
// pipeline.cpp gives their order, and the reasons for it.

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Replaces all primitives but the suspension points.
void lower_primitives(Kernel& kernel, RaceMode races);

/// Deletes dead code and moves small private aggregates to SSA, so that less has to be saved at suspension
/// points.
void tidy(Kernel& kernel);

struct SplitKernel {
  std::vector<Suspension> suspensions;
  std::uint64_t saved_bytes = 0;
};

/// Makes the work-item function return at each suspension point and resume from there, saving the values that
/// it needs.
SplitKernel split_at_suspensions(Kernel& kernel, SteppingLayout* stepping);

}  // namespace kernscope::core::emulator
