#pragma once

#include <filesystem>
#include <map>
#include <string>

#include "model/support/folders.hpp"

namespace kernscope::core::device {

/// Copies of another machine's files, in a temporary folder that stands for its "/".
class StagedFiles {
 public:
  /// `files` are texts by absolute path. Throws BackendError if they cannot be written.
  explicit StagedFiles(const std::map<std::string, std::string>& files);

  [[nodiscard]] const std::filesystem::path& root() const { return root_.path(); }
  /// `text` with the copies' paths turned back into those of the originals.
  [[nodiscard]] std::string restore_paths(std::string text) const;

 private:
  TemporaryFolder root_;
};

}  // namespace kernscope::core::device
