#pragma once

#include "tests/emulator/compiler/frontend/ptx/oracle/forms.hpp"

namespace kernscope::core::oracle {

void add_integer_forms(Forms& forms);
void add_bit_forms(Forms& forms);
void add_video_forms(Forms& forms);
void add_comparison_forms(Forms& forms);
void add_float_forms(Forms& forms);
void add_approximate_forms(Forms& forms);
void add_conversion_forms(Forms& forms);
void add_old_target_forms(Forms& forms);
void add_atomic_forms(Forms& forms);
void add_warp_forms(Forms& forms);

}  // namespace kernscope::core::oracle
