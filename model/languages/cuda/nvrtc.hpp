#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

namespace kernscope::core::cuda {

struct NvrtcInput {
  std::string path;
  std::string text;
  std::vector<std::string> options;    ///< The toolkit's include folders are added after them.
  std::vector<std::string> instances;  ///< Kernel templates with their arguments.
  /// Texts by the name in an #include, which come before any file.
  std::map<std::string, std::string> headers;
};

struct NvrtcOutput {
  bool succeeded = false;
  std::string log;
  std::string ptx;
  std::map<std::string, std::string> symbols;  ///< Of the instances.
};

/// Loads NVRTC on first use. Throws BackendError if it is missing or breaks.
NvrtcOutput run_nvrtc(const NvrtcInput& input);

bool has_nvrtc();

struct NvrtcFiles {
  std::filesystem::path library;
  std::vector<std::filesystem::path> include_folders;
};

/// Throws as run_nvrtc does.
const NvrtcFiles& nvrtc_files();

}  // namespace kernscope::core::cuda
