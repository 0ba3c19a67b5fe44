#pragma once

#include "emulator/passes/kernel.hpp"

namespace kernscope::emulator {

/// Whether the kernel's results may depend on the order in which its work-items run, even without a race.
/// Needs the loops marked.
bool depends_on_order(const Kernel& kernel);

}  // namespace kernscope::emulator
