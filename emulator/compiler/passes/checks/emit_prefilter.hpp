#pragma once

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Puts the race pre-filter's code before an access. The common cases are inline twins of
/// runtime/races/race_prefilter.cpp, which handles the rest.
void emit_prefilter(Kernel& kernel, const Access& access, unsigned local_granule_shift);

}  // namespace kernscope::core::emulator
