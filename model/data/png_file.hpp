#pragma once

#include <string_view>

#include "model/types/array.hpp"

namespace kernscope::core {

/// The values as they are stored, in uchars or ushorts of shape [rows, columns, channels]. A palette is
/// looked up. Throws InputError.
Array decode_png(std::string_view file);

}  // namespace kernscope::core
