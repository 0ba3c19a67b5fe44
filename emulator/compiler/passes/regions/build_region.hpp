#pragma once

#include <llvm/IR/Function.h>

#include "emulator/abi/kernel_layout.hpp"

namespace kernscope::core::emulator {

/// Adds a Region that resumes from `point` to the work-item function's module. With more than one lane, it
/// has yet to be widened.
llvm::Function& build_region(llvm::Function& work_item, const Size3& local_size, std::uint32_t point,
                             unsigned lanes);

}  // namespace kernscope::core::emulator
