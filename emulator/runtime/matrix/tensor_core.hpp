#pragma once

#include "emulator/abi/matrix_forms.hpp"
#include "emulator/runtime/state/warp_words.hpp"

namespace kernscope::core::emulator::matrix {

/// A product of floats of up to 32 bits that is not fourfold, from the words' values to those of D.
void multiply_on_tensor_cores(std::uint32_t form, const WarpWords& words);

}  // namespace kernscope::core::emulator::matrix
