#pragma once

#include "emulator/runtime/state/warp_words.hpp"

namespace kernscope::core::emulator {

/// Carries out a WarpOp::Matrix, for which all 32 lanes are present.
void perform_matrix_operation(std::uint32_t form, const WarpWords& words);

}  // namespace kernscope::core::emulator
