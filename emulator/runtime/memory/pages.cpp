#include "emulator/runtime/memory/pages.hpp"

#include <fmt/format.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <mutex>
#include <utility>

#include "emulator/abi/group_state.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kSmallestMapping = 64 << 10;
constexpr std::uint64_t kHugePage = 2 << 20;
constexpr std::uint64_t kSharedMapping = 16 * kHugePage;

/// Blocks that all start on a huge page would compete for the same cache sets, so each starts a little
/// further in.
std::uint64_t next_stagger() {
  static std::atomic<std::uint64_t> blocks = 0;
  return blocks++ % 32 * (4096 + 3 * kObjectAlignment);
}

std::span<std::byte> map(std::uint64_t size) {
  void* mapped = ::mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return {};
  ::madvise(mapped, size, MADV_HUGEPAGE);
  return {static_cast<std::byte*>(mapped), size};
}

/// Blocks smaller than a huge page share them, since the faults of small pages can take longer than a launch.
/// Each block is still unmapped on its own.
std::span<std::byte> map_among_others(std::uint64_t size) {
  static std::mutex mutex;
  static std::span<std::byte> spare;
  static const auto page = static_cast<std::uint64_t>(::sysconf(_SC_PAGESIZE));
  size = round_up(size, page);
  const std::scoped_lock lock(mutex);
  if (spare.size() < size) {
    if (!spare.empty()) ::munmap(spare.data(), spare.size());
    spare = map(kSharedMapping);
    if (spare.empty()) return {};
    const std::uint64_t head = -reinterpret_cast<std::uintptr_t>(spare.data()) % kHugePage;
    if (head != 0) ::munmap(spare.data(), head);
    spare = spare.subspan(head);
  }
  return std::exchange(spare, spare.subspan(size)).first(size);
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
    mapping_ = size < 2 * kHugePage ? map_among_others(size + stagger) : map(size + stagger);
    if (!mapping_.empty()) start = &mapping_[stagger];
  }
  if (start == nullptr)
    throw BackendError(fmt::format("the emulator could not get {} bytes of memory", size));
  bytes_ = {static_cast<std::byte*>(start), size};
}

Pages Pages::borrowed(std::span<std::byte> bytes) {
  Pages pages;
  pages.bytes_ = bytes;
  pages.is_borrowed_ = true;
  return pages;
}

Pages::Pages(Pages&& other) noexcept
    : bytes_(std::exchange(other.bytes_, {})),
      mapping_(std::exchange(other.mapping_, {})),
      is_borrowed_(other.is_borrowed_) {}

Pages& Pages::operator=(Pages&& other) noexcept {
  std::swap(bytes_, other.bytes_);
  std::swap(mapping_, other.mapping_);
  std::swap(is_borrowed_, other.is_borrowed_);
  return *this;
}

void Pages::populate(std::uint64_t offset, std::uint64_t size) const {
  if (offset < mapping_.size())
    ::madvise(&mapping_[offset], std::min(size, mapping_.size() - offset), MADV_POPULATE_WRITE);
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
  if (is_borrowed_) return;
  if (mapping_.empty()) {
    std::free(bytes_.data());
  } else {
    ::munmap(mapping_.data(), mapping_.size());
  }
}

}  // namespace kernscope::core::emulator
