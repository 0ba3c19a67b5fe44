#pragma once

#include <cstdint>
#include <filesystem>

#include "model/types/signature.hpp"

namespace kernscope::core {

enum class Language : std::uint8_t { OpenclC, CudaCpp, Ptx, Stencil, AmdIl };

/// By the extension. An unknown one counts as OpenCL C, whose sources need not come from a file.
Language language_of(const std::filesystem::path& source);

Api api_of(const std::filesystem::path& source);

/// Whether its language runs as the OpenCL C that it is translated to.
bool is_translated(const std::filesystem::path& source);

}  // namespace kernscope::core
