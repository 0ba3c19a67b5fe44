#pragma once

#include <cstdint>
#include <filesystem>

#include "model/signature.hpp"

namespace kernscope {

enum class Language : std::uint8_t { OpenclC, CudaCpp, Ptx };

/// By the extension. Anything but .cu and .ptx counts as OpenCL C, whose sources need not come from a file.
Language language_of(const std::filesystem::path& source);

Api api_of(const std::filesystem::path& source);

}  // namespace kernscope
