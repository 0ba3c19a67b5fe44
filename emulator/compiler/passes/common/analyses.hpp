#pragma once

#include <vector>

#include "emulator/compiler/passes/common/access.hpp"
#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// False if work-items can pass a barrier together from different places, or only some of them take part.
bool barriers_divide_all_alike(const Kernel& kernel);

/// Visits what can follow from `start` on, up to the barriers that have that fence flag.
void for_each_in_epoch(const llvm::Instruction* start, std::uint32_t fence,
                       llvm::function_ref<void(const llvm::Instruction&)> visit);

/// For each access, whether it can share an epoch, the stretch between two barriers that fence local memory,
/// with a conflicting access to the same local object. In a tiled kernel most cannot, and so need no check.
std::vector<bool> may_race_in_local_memory(const Kernel& kernel, const std::vector<Access>& accesses);

/// Whether the kernel's results may depend on the order in which its work-items run, even without a race.
/// Needs the loops marked.
bool depends_on_order(const Kernel& kernel);

/// Whether an atomic gives the same result in any order with others of its operation.
bool commutes(const llvm::Instruction& atomic);

}  // namespace kernscope::core::emulator
