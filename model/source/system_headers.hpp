#pragma once

#include <string_view>

namespace kernscope::core::cuda {

/// Whether a `.file` is one of the toolkit's or the system's, on whichever machine the PTX was made.
bool is_system_header(std::string_view path);

/// Whether such a header has cooperative groups' collectives. Their copies, which move users' data, are not
/// among them.
bool has_group_collectives(std::string_view system_header);

}  // namespace kernscope::core::cuda
