#pragma once

#include <filesystem>

#include "model/view/plane.hpp"

namespace kernscope::core {

/// By the extension: the whole buffer as .npy, or the plane as .csv or .png. Throws InputError.
void export_plane(const Plane& plane, const std::filesystem::path& path);

}  // namespace kernscope::core
