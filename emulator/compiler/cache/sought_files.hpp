#pragma once

#include <optional>

#include "model/source/included_files.hpp"

namespace kernscope::core::emulator {

/// The user's files that a CUDA source may include or ask for. Nothing if only a preprocessor could say,
/// as where a macro builds a name from parts.
std::optional<std::vector<IncludedFile>> sought_files(const ProgramSource& source);

}  // namespace kernscope::core::emulator
