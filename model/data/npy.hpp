#pragma once

#include <filesystem>

#include "model/types/array.hpp"

namespace kernscope::core {

/// Reads format versions 1 to 3, in either byte order and either axis order. Booleans become uchar.
Array read_npy(const std::filesystem::path& path);

/// A vector's stored components become the last axis. NumPy has no bf16, so its bits are saved as uint16.
void write_npy(const std::filesystem::path& path, const Array& array);

}  // namespace kernscope::core
