#pragma once

#include <filesystem>
#include <optional>
#include <string>

namespace kernscope::core::emulator {

/// A hash that can stand for the bytes.
std::string digest(std::string_view bytes);

/// What the compiler has made before, in $KERNSCOPE_CACHE_DIR or the user's cache folder. Each build of
/// Kernscope has its own entries. A cache that is missing, damaged, read-only or open to other users only
/// costs time.
class CodeCache {
 public:
  CodeCache();

  [[nodiscard]] bool is_usable() const { return !folder_.empty(); }
  /// A key is the digest of all that decides the entry.
  [[nodiscard]] std::optional<std::string> find(const std::string& key) const;
  void store(const std::string& key, const std::string& entry) const;

 private:
  [[nodiscard]] std::filesystem::path file_for(const std::string& key) const;

  std::filesystem::path folder_;
};

}  // namespace kernscope::core::emulator
