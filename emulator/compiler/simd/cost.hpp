#pragma once

#include "emulator/compiler/simd/analysis.hpp"

namespace kernscope::core::emulator::simd {

/// A rough estimate of the wide code's time over the scalar code's, for a function whose checks are split.
double relative_cost(const Analysis& analysis);

}  // namespace kernscope::core::emulator::simd
