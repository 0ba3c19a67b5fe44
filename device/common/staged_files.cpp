#include "device/common/staged_files.hpp"

#include "model/support/error.hpp"
#include "model/support/files.hpp"

namespace kernscope::core::device {

StagedFiles::StagedFiles(const std::map<std::string, std::string>& files) {
  for (const auto& [name, text] : files) {
    const fs::path copy = below(root(), name);
    fs::create_directories(copy.parent_path());
    write_atomically(copy, {text});
  }
}

std::string StagedFiles::restore_paths(std::string text) const {
  const std::string prefix = root().string();
  for (std::size_t at = text.find(prefix); at != std::string::npos; at = text.find(prefix, at))
    text.erase(at, prefix.size());
  return text;
}

}  // namespace kernscope::core::device
