#include "emulator/compiler/cache/code_cache.hpp"

#include <fmt/format.h>
#include <link.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/xxhash.h>
#include <sys/stat.h>
#include <unistd.h>

#include <bit>
#include <cstdlib>
#include <span>

#include "model/support/error.hpp"
#include "model/support/files.hpp"
#include "model/support/round_up.hpp"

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

std::string build_id_in(const dl_phdr_info& object, const ElfW(Phdr) & segment) {
  for (std::size_t at = 0; segment.p_type == PT_NOTE && at + sizeof(ElfW(Nhdr)) <= segment.p_memsz;) {
    const auto* note = std::bit_cast<const ElfW(Nhdr)*>(object.dlpi_addr + segment.p_vaddr + at);
    const char* id = reinterpret_cast<const char*>(note + 1) + round_up(note->n_namesz, 4);
    if (note->n_type == NT_GNU_BUILD_ID) return {id, note->n_descsz};
    at += sizeof *note + round_up(note->n_namesz, 4) + round_up(note->n_descsz, 4);
  }
  return {};
}

/// The linker's hash of the file that holds the compiler, LLVM included.
const std::string& own_build_id() {
  static const std::string id = [] {
    std::string found;
    const auto visit = [](dl_phdr_info* object, std::size_t, void* result) {
      const std::span segments(object->dlpi_phdr, object->dlpi_phnum);
      const auto holds_us = [&](const auto& segment) {
        return reinterpret_cast<std::uintptr_t>(&is_private) - object->dlpi_addr - segment.p_vaddr <
               segment.p_memsz;
      };
      if (llvm::none_of(segments, holds_us)) return 0;
      for (const auto& segment : segments)
        *static_cast<std::string*>(result) += build_id_in(*object, segment);
      return 1;
    };
    ::dl_iterate_phdr(visit, &found);
    return found;
  }();
  return id;
}

std::string header_for(const std::string& key, std::string_view entry) {
  return fmt::format("kernscope code 2 {} {}\n", key, digest(entry));
}

}  // namespace

std::string digest(std::string_view bytes) {
  const llvm::XXH128_hash_t hash = llvm::xxh3_128bits(llvm::arrayRefFromStringRef(bytes));
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

CodeCache::CodeCache() : folder_(configured_folder()) {
  if (folder_.empty()) return;
  std::error_code ignored;
  if (std::filesystem::create_directories(folder_, ignored)) ::chmod(folder_.c_str(), S_IRWXU);
  if (!is_private(folder_) || own_build_id().empty()) folder_.clear();
}

// LLVM's pruning only ever deletes files with this prefix.
std::filesystem::path CodeCache::file_for(const std::string& key) const {
  return folder_ / ("llvmcache-" + digest(own_build_id() + key));
}

std::optional<std::string> CodeCache::find(const std::string& key) const {
  if (folder_.empty() || ::access(file_for(key).c_str(), R_OK) != 0) return std::nullopt;
  try {
    const std::string file = read_bytes(file_for(key));
    std::string entry = file.substr(file.find('\n') + 1);
    if (!file.starts_with(header_for(key, entry))) return std::nullopt;
    return entry;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void CodeCache::store(const std::string& key, const std::string& entry) const {
  if (folder_.empty()) return;
  try {
    write_atomically(file_for(key), {header_for(key, entry), entry});
  } catch (const InputError&) {
    return;
  }
  llvm::CachePruningPolicy policy;
  policy.MaxSizeBytes = kMaxCacheBytes;
  llvm::pruneCache(folder_.c_str(), policy);
}

}  // namespace kernscope::core::emulator
