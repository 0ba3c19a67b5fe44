#pragma once

#include <array>
#include <cstdint>
#include <filesystem>
#include <string_view>

namespace kernscope::core {

enum class Language : std::uint8_t { OpenclC, CudaCpp, Ptx, Stencil, AmdIl };

/// Whose rules and words apply to a kernel: work-items and groups, or threads and blocks.
enum class Api : std::uint8_t { OpenCL, Cuda };

inline constexpr auto kSourceExtensions =
    std::to_array<std::string_view>({".cl", ".cu", ".ptx", ".stencil", ".il"});

/// By the extension. An unknown one counts as OpenCL C, whose sources need not come from a file.
Language language_of(const std::filesystem::path& source);

Api api_of(const std::filesystem::path& source);

/// Whether its language runs as the OpenCL C that it is translated to.
bool is_translated(const std::filesystem::path& source);

/// Whether the extension is that of a kernel language.
bool is_kernel_source(const std::filesystem::path& path);

}  // namespace kernscope::core
