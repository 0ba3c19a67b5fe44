#pragma once

#include "emulator/debugger/values/scene.hpp"

namespace kernscope::core::emulator::debug {

/// Those that the work-item's frames have names for.
std::vector<LocalArray> find_local_arrays(const Stage& stage, WorkItem who);

}  // namespace kernscope::core::emulator::debug
