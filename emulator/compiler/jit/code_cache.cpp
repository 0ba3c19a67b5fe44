#include "emulator/compiler/jit/code_cache.hpp"

#include <fmt/format.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>

#include "model/support/error.hpp"
#include "model/support/files.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxCacheBytes = 256 << 20;

std::filesystem::path configured_folder() {
  if (const char* folder = std::getenv("KERNSCOPE_CACHE_DIR")) return folder;
  llvm::SmallString<128> user_cache;
  if (!llvm::sys::path::cache_directory(user_cache)) return {};
  return std::filesystem::path(user_cache.c_str()) / "kernscope";
}

/// The cache holds code that we run, so nobody else may be able to write to it.
bool is_private(const std::filesystem::path& folder) {
  struct stat status{};
  return ::stat(folder.c_str(), &status) == 0 && status.st_uid == ::geteuid() &&
         (status.st_mode & (S_IWGRP | S_IWOTH)) == 0;
}

std::string header_for(const std::string& key, std::string_view object) {
  return fmt::format("kernscope code 1 {} {:016x}\n", key, llvm::xxh3_64bits(llvm::StringRef(object)));
}

}  // namespace

CodeCache::CodeCache() : folder_(configured_folder()) {
  if (folder_.empty()) return;
  std::error_code ignored;
  if (std::filesystem::create_directories(folder_, ignored)) ::chmod(folder_.c_str(), S_IRWXU);
  if (!is_private(folder_)) folder_.clear();
}

// LLVM's pruning only ever deletes files with this prefix.
std::filesystem::path CodeCache::file_for(const std::string& key) const {
  return folder_ / ("llvmcache-" + key);
}

std::optional<std::string> CodeCache::find(const std::string& key) const {
  if (folder_.empty() || ::access(file_for(key).c_str(), R_OK) != 0) return std::nullopt;
  try {
    const std::string file = read_bytes(file_for(key));
    std::string object = file.substr(file.find('\n') + 1);
    if (!file.starts_with(header_for(key, object))) return std::nullopt;
    return object;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CodeCache::store(const std::string& key, const std::string& object) const {
  if (folder_.empty()) return;
  try {
    write_atomically(file_for(key), {header_for(key, object), object});
  } catch (const InputError&) {
    return;
  }
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = kMaxCacheBytes;
  llvm::pruneCache(folder_.c_str(), policy);
}

}  // namespace kernscope::core::emulator
