// A header is the toolkit's because of the folder that it lies in, never because of its own name.

#include "model/source/system_headers.hpp"

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::cuda {
namespace {

/// Our headers in memory, and those of the system's compilers and of installed Python packages.
constexpr auto kSystemFolders = std::to_array<std::string_view>(
    {"/__kernscope__/", "/usr/lib/gcc/", "/lib/clang/", "-packages/nvidia/", "-packages/triton/"});

/// Where toolkits are installed, for PTX that was made on another machine. A '#' is a version.
constexpr auto kToolkitFolders =
    std::to_array<std::string_view>({"/usr/local/cuda/", "/opt/cuda/", "/usr/lib/cuda/", "/cuda-#/include/",
                                     "/cuda/#/include/", "/cuda/v#/include/", "/targets/x#_#-linux/include/",
                                     "/targets/sbsa-linux/include/", "/targets/aarch#-linux/include/"});

bool is_in_any(std::string_view path, std::span<const std::string_view> folders) {
  return std::ranges::any_of(folders,
                             [&](std::string_view folder) { return path.find(folder) != std::string::npos; });
}

std::string without_versions(std::string_view path) {
  std::string result;
  for (const char letter : path) {
    const bool is_digit = letter >= '0' && letter <= '9';
    if (!result.ends_with('#') || (!is_digit && letter != '.')) result += is_digit ? '#' : letter;
  }
  return result;
}

bool is_below_a_toolkit(fs::path path) {
  std::error_code ignored;
  while (path.has_relative_path()) {
    path = path.parent_path();
    if (fs::exists(path / "cuda_fp16.hpp", ignored) && fs::exists(path / "cuda_runtime_api.h", ignored))
      return true;
  }
  return false;
}

}  // namespace

bool is_system_header(std::string_view path) {
  std::string text = lower_case(path);
  std::ranges::replace(text, '\\', '/');
  text = (fs::path("/") / text).lexically_normal().string();
  // NVRTC's own header is no file anywhere.
  if (text.starts_with("/usr/include/") || text.ends_with("/__nv_nvrtc_builtin_header.h") ||
      is_in_any(text, kSystemFolders))
    return true;
  std::error_code absent;
  const fs::path here = fs::canonical(path, absent);
  return absent ? is_in_any(without_versions(text), kToolkitFolders) : is_below_a_toolkit(here);
}

bool is_group_collective(std::string_view system_header, std::string_view symbol) {
  constexpr std::string_view kStoreOfResult = "_ZZN18cooperative_groups4__v118reduce_store_async";
  return system_header.find("cooperative_groups") != std::string::npos &&
         !system_header.ends_with("async.h") && !symbol.starts_with(kStoreOfResult);
}

}  // namespace kernscope::core::cuda
