// The part of Definedness that learns what the host has stored in place.

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <numeric>

#include "emulator/runtime/memory/definedness.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::core::emulator {
namespace {

/// As a float or an integer it is far below zero, and none of its bytes occurs in text.
constexpr std::uint32_t kPattern = 0xf5c1f9fb;
constexpr std::uint64_t kPatternSize = sizeof kPattern;
/// The last bytes that the host has stored can match by chance, so these count as written. A wider read still
/// finds the rest.
constexpr std::uint64_t kDoubtful = 2;

/// The pattern would take up more memory than this before the program needs it.
constexpr std::uint64_t kMostPatternBytes = 256 << 20;
/// A value that nobody wrote is nearly always used in a buffer's first launches.
constexpr std::uint64_t kSearches = 4;
constexpr std::uint64_t kFreeSearchBytes = 16 << 20;

bool is_half_pattern(const std::byte* word) {
  const auto pattern = std::bit_cast<std::array<std::byte, kPatternSize>>(kPattern);
  return std::inner_product(pattern.begin(), pattern.end(), word, 0, std::plus(), std::equal_to()) >= 2;
}

}  // namespace

bool Definedness::is_unwritten(std::uint64_t offset, std::uint64_t size) const {
  if (bits_.data() == nullptr) return offset >= written_prefix_;
  return std::ranges::all_of(bits_.bytes().subspan(offset, size),
                             [](std::byte bits) { return bits == std::byte{0}; });
}

void Definedness::lay_pattern(std::span<std::byte> data, std::uint64_t offset, std::uint64_t size) const {
  for (std::uint64_t at = round_up(std::max(offset, written_prefix_), kPatternSize);
       at + kPatternSize <= offset + size; at += kPatternSize) {
    if (is_unwritten(at, kPatternSize)) std::memcpy(&data[at], &kPattern, kPatternSize);
  }
}

void Definedness::find_host_writes(std::span<const std::byte> data, std::uint64_t offset,
                                   std::uint64_t size) {
  const std::uint64_t end = offset + size;
  const auto is_left_out = [&](std::uint64_t at) {
    return at + kPatternSize <= end && std::memcmp(&data[at], &kPattern, kPatternSize) == 0 &&
           is_unwritten(at + kDoubtful, kPatternSize - kDoubtful);
  };
  std::uint64_t written_from = std::clamp(written_prefix_ / kPatternSize * kPatternSize, offset, end);
  for (std::uint64_t at = round_up(written_from, kPatternSize); at < end; at += kPatternSize) {
    if (!is_left_out(at)) continue;
    const std::uint64_t hole = at;
    while (is_left_out(at)) at += kPatternSize;
    // Among many random words a single one can match by chance, so it takes two, or one at an end.
    if (at - hole == kPatternSize && hole >= offset + kPatternSize && at + kPatternSize <= end) continue;
    // Where the host stores only a byte or two of each word, as of a pixel, a whole run can match.
    if ((hole >= offset + kPatternSize && is_half_pattern(&data[hole - kPatternSize])) ||
        (at + kPatternSize <= end && is_half_pattern(&data[at])))
      continue;
    mark_written(written_from, hole + kDoubtful - written_from);
    written_from = at;
  }
  mark_written(written_from, end - written_from);
}

void Definedness::share_with_host(std::span<std::byte> data, bool is_new) {
  shared_ = data;
  if (is_new && size_ <= kMostPatternBytes) {
    lay_pattern(data, 0, size_);
    bytes_to_search_ = kSearches * size_ + kFreeSearchBytes;
  } else {
    mark_all_written();
  }
}

void Definedness::catch_up_with_host() {
  if (shared_.empty()) return;
  const std::uint64_t rest = size_ - written_prefix_;
  if (rest > bytes_to_search_) {
    mark_all_written();
    return;
  }
  bytes_to_search_ -= rest;
  find_host_writes(shared_, 0, size_);
}

}  // namespace kernscope::core::emulator
