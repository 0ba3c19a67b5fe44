#pragma once

#include "emulator/compiler/passes/common/access.hpp"

namespace kernscope::core::emulator {

/// The pre-filter's code before an access to a buffer that has no cells.
void emit_tally(Kernel& kernel, const Access& access, const ObjectInfo& object);

}  // namespace kernscope::core::emulator
