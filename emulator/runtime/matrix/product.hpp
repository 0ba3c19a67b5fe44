#pragma once

#include "emulator/runtime/matrix/forms.hpp"
#include "emulator/runtime/warp_words.hpp"

namespace kernscope::emulator::matrix {

void perform_product(const Product& product, const WarpWords& words);

}  // namespace kernscope::emulator::matrix
