#pragma once

// Only a copy can bring never-written bytes into a buffer, and a buffer that may get some needs a bit for
// each bit, for all its readers. Most copies move a struct that has just been filled in. So the checks first
// assume that, and leave a mark on the path where it would be wrong. Once private variables are in SSA form,
// such paths fold away. If one remains, the passes start again without the assumption.

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Sets `is_assumed_defined` on the copies for which that is worth a try.
void assume_defined_copies(const Kernel& kernel, std::vector<Access>& accesses);

/// The assumption is wrong if `condition` can hold here.
void refute_assumption_if(Builder& builder, llvm::Value* condition);

/// After `tidy`.
bool is_assumption_refuted(const Kernel& kernel);

}  // namespace kernscope::core::emulator
