#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace kernscope::core::emulator {

/// Object code on disk, in $KERNSCOPE_CACHE_DIR or the user's cache folder. A cache that is missing, damaged,
/// read-only or open to other users only costs time.
class CodeCache {
 public:
  CodeCache();

  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& object) const;

 private:
  [[nodiscard]] std::filesystem::path file_for(const std::string& key) const;

  std::filesystem::path folder_;  ///< Empty if there is no usable one.
};

}  // namespace kernscope::core::emulator
