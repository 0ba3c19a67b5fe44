#include "emulator/runtime/pages.hpp"

#include <fmt/format.h>
#include <sys/mman.h>

#include <atomic>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "emulator/runtime/abi.hpp"

namespace kernscope::emulator {
namespace {

constexpr std::uint64_t kSmallestMapping = 64 << 10;
constexpr std::uint64_t kHugePage = 2 << 20;

/// Blocks that all start on a huge page would compete for the same cache sets, so each starts a little
/// further in.
std::uint64_t next_stagger() {
  static std::atomic<std::uint64_t> blocks = 0;
  return blocks++ % 32 * (4096 + 3 * kObjectAlignment);
}

}  // namespace

Pages::Pages(std::uint64_t size) {
  if (size == 0) return;
  void* start = nullptr;
  if (size < kSmallestMapping) {
    start = std::aligned_alloc(kObjectAlignment, aligned_size(size));
    if (start != nullptr) std::memset(start, 0, aligned_size(size));
  } else {
    const std::uint64_t stagger = size >= kHugePage ? next_stagger() : 0;
    void* mapped =
        ::mmap(nullptr, size + stagger, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapped != MAP_FAILED) {
      mapping_ = {static_cast<std::byte*>(mapped), size + stagger};
      if (size >= kHugePage) ::madvise(mapped, mapping_.size(), MADV_HUGEPAGE);
      start = &mapping_[stagger];
    }
  }
  if (start == nullptr)
    throw BackendError(fmt::format("the emulator could not get {} bytes of memory", size));
  bytes_ = {static_cast<std::byte*>(start), size};
}

Pages::Pages(Pages&& other) noexcept
    : bytes_(std::exchange(other.bytes_, {})), mapping_(std::exchange(other.mapping_, {})) {}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(mapping_, other.mapping_);
  return *this;
}

Pages Pages::copy() const {
  Pages result(size());
  if (size() != 0) std::memcpy(result.data(), data(), size());
  return result;
}

bool Pages::is_copy_of(const Pages& other) const {
  return size() == other.size() && (size() == 0 || std::memcmp(data(), other.data(), size()) == 0);
}

Pages::~Pages() {
  if (mapping_.empty()) {
    std::free(bytes_.data());
  } else {
    ::munmap(mapping_.data(), mapping_.size());
  }
}

}  // namespace kernscope::emulator
