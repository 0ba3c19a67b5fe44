#pragma once

#include <llvm/IR/Function.h>

#include <string>

namespace kernscope::core::emulator::simd {

/// Replaces a function that is written for one lane with one of the same name that runs `width` of them.
/// If that cannot be done, or would not pay and is not forced, erases it and returns the reason.
std::string widen_region(llvm::Function& region, unsigned width, bool is_forced);

}  // namespace kernscope::core::emulator::simd
