#pragma once

#include <string>

#include "emulator/compiler/passes/common/access.hpp"

// What a kernel must say and satisfy for simd/ to widen its regions.
namespace kernscope::core::emulator {

/// The width of the kernel's vectors; 1 if no region can have any.
unsigned lanes_for(const Kernel& kernel);

/// Makes lanes take turns at each atomic, with the code that later passes put beside it.
void isolate_atomics(const std::vector<Access>& accesses);

/// What keeps the region that resumes at `point` scalar; empty if nothing does. Needs the suspension points
/// split.
std::string obstacle_to_lanes(const Kernel& kernel, std::span<const Suspension> suspensions,
                              std::uint32_t point);

}  // namespace kernscope::core::emulator
