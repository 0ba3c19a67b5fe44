#pragma once

#include "emulator/abi/matrix_forms.hpp"
#include "emulator/runtime/state/warp_words.hpp"

namespace kernscope::core::emulator::matrix {

void perform_product(std::uint32_t form, const WarpWords& words);

}  // namespace kernscope::core::emulator::matrix
