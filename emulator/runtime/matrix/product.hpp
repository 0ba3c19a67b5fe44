#pragma once

#include "emulator/abi/matrix_forms.hpp"
#include "emulator/runtime/state/warp_words.hpp"

namespace kernscope::core::emulator::matrix {

void perform_product(const Product& product, const WarpWords& words);

}  // namespace kernscope::core::emulator::matrix
