#pragma once

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// Puts the race pre-filter's code before an access. The common cases are inline twins of
/// checks/race_prefilter.cpp, which handles the rest. The layout's granule sizes must be final.
void emit_prefilter(Kernel& kernel, const Access& access);

}  // namespace kernscope::core::emulator
