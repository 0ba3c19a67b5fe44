#pragma once

#include "emulator/compiler/passes/regions/warp_shortcuts.hpp"

namespace kernscope::core::emulator {

/// Adds a Region that resumes from `point` to the work-item function's module. With more than one lane, it
/// has yet to be widened. It serves any local size.
llvm::Function& build_region(llvm::Function& work_item, std::uint32_t point, unsigned lanes,
                             Shortcuts shortcuts);

}  // namespace kernscope::core::emulator
