#pragma once

#include "emulator/debugger/values/environment.hpp"

namespace kernscope::core::emulator::debug {

/// Those that the work-item's frames have names for.
std::vector<LocalArray> find_local_arrays(const Environments& environments, WorkItem who);

}  // namespace kernscope::core::emulator::debug
