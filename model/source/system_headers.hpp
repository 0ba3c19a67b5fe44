#pragma once

#include <string_view>

namespace kernscope::core::cuda {

/// Whether a `.file` is one of the toolkit's or the system's, on whichever machine the PTX was made.
bool is_system_header(std::string_view path);

}  // namespace kernscope::core::cuda
