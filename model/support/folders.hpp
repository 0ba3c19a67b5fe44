#pragma once

#include <filesystem>

#include "model/support/immovable.hpp"

namespace kernscope::core {

/// With its parents, unless it is there. Throws InputError.
void make_folder(const std::filesystem::path& folder);

/// Where an absolute path lies below `root`, which no number of ".." leaves.
std::filesystem::path below(const std::filesystem::path& root, const std::filesystem::path& path);

/// A private folder that goes with this object. Throws BackendError if it cannot be made.
class TemporaryFolder : Immovable {
 public:
  TemporaryFolder();
  ~TemporaryFolder();

  /// Absolute.
  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace kernscope::core
