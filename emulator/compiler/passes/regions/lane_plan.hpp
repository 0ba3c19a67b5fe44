#pragma once

#include <string>

#include "emulator/compiler/passes/common/access.hpp"

// What a kernel must say and satisfy for simd/ to widen its regions.
namespace kernscope::core::emulator {

/// The width of the kernel's vectors in a group that is wide enough; 1 if no region can have any.
unsigned most_lanes(const Kernel& kernel);
/// The same for its local size. The passes' result then serves fewer sizes.
unsigned lanes_for(const Kernel& kernel);
/// Fills in what follows from the local size.
KernelLayout fit_to_size(KernelLayout layout, const Size3& local_size);

/// Makes lanes take turns at each atomic, with the code that later passes put beside it.
void isolate_atomics(const std::vector<Access>& accesses);

// These say what keeps the whole kernel scalar, or the region that starts at a block; empty if nothing does.
std::string_view obstacle_to_lanes(const Kernel& kernel);
std::string obstacle_to_lanes(llvm::BasicBlock* start, std::span<const Suspension> suspensions);

/// Whether the region may take shortcuts (warp_shortcuts.hpp).
bool hides_order_of_warps(llvm::Function& work_item, std::uint32_t point,
                          std::span<const Suspension> suspensions);

}  // namespace kernscope::core::emulator
