#pragma once

// The passes that change a kernel's arithmetic or values, to imitate a device.
// pipeline.cpp gives their order, and the reasons for it.

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Fuses products into their sums where NVIDIA's optimiser would.
void fuse_products(Kernel& kernel);

/// Fuses, flushes and nudges as the variation says. Returns the kernel's unspecified operations as they were.
std::vector<UnspecifiedOp> vary_arithmetic(Kernel& kernel, const Variation& variation);

/// Replaces the values that the variation spoils.
void spoil_values(Kernel& kernel, const std::vector<Access>& accesses, const Variation& variation);

/// Tells the runtime of each write that may reach a buffer.
void trace_writes(Kernel& kernel, const std::vector<Access>& accesses);

}  // namespace kernscope::core::emulator
