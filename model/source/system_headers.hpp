#pragma once

#include <string_view>

namespace kernscope::core::cuda {

/// Whether a `.file` is one of the toolkit's or the system's, on whichever machine the PTX was made.
bool is_system_header(std::string_view path);

/// Whether a function of such a header is part of cooperative groups' collectives. What writes to users'
/// memory is not.
bool is_group_collective(std::string_view system_header, std::string_view symbol);

}  // namespace kernscope::core::cuda
