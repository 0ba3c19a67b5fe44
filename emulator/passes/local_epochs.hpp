#pragma once

#include <vector>

#include "emulator/passes/access.hpp"

namespace kernscope::emulator {

/// For each access, whether it can share an epoch, the stretch between two barriers that fence local memory,
/// with a conflicting access to the same local object. In a tiled kernel most reads cannot, and so need no
/// check.
std::vector<bool> may_race_in_local_memory(const Kernel& kernel, const std::vector<Access>& accesses);

}  // namespace kernscope::emulator
