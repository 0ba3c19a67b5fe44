#pragma once

#include "emulator/compiler/passes/regions/warp_shortcuts.hpp"

namespace kernscope::core::emulator {

/// Where the work-item function goes on from a suspension point. Needs the suspension points split.
llvm::BasicBlock* resume_block(llvm::Function& work_item, std::uint32_t point);

/// The suspension points that these blocks return.
llvm::SmallVector<std::uint32_t> points_reached(llvm::ArrayRef<llvm::BasicBlock*> blocks);

/// Inlines, at the end of the builder's block, what the work-item function does from one suspension point.
/// Returns the next point, and leaves the builder after it.
///
/// LLVM's inliner would take time for the whole function, and a kernel can have thousands of regions.
llvm::Value* copy_work_item(llvm::Function& work_item, std::uint32_t point, Shortcuts shortcuts,
                            Builder& builder, llvm::ArrayRef<llvm::Value*> arguments);

}  // namespace kernscope::core::emulator
