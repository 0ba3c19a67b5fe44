#include "emulator/runtime/memory/touch_marks.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstring>

#include "emulator/abi/group_state.hpp"

namespace kernscope::core::emulator {
namespace {

/// Moves the marks of some granules to the sets of their sites.
void take_granules(std::uint8_t* marks, std::uint64_t first, std::uint64_t end, unsigned shift,
                   std::vector<OffsetSet>& by_site) {
  const auto add = [&](std::uint64_t from, std::uint64_t until) {
    if (marks[from] == 0) return;
    if (by_site.size() < marks[from]) by_site.resize(marks[from]);
    by_site[marks[from] - 1].append(from << shift, (until - from) << shift);
  };
  constexpr std::uint64_t kStep = sizeof(std::uint64_t);
  for (std::uint64_t from = first, until = first; from < end; from = until) {
    const std::uint64_t same = marks[from] * 0x0101010101010101ULL;
    constexpr std::uint64_t kLongStep = 8 * kStep;
    for (std::array<std::uint64_t, kLongStep / kStep> words{}; until + kLongStep <= end; until += kLongStep) {
      std::memcpy(words.data(), marks + until, kLongStep);
      std::uint64_t differences = 0;
      for (const std::uint64_t word : words) differences |= word ^ same;
      if (differences != 0) break;
    }
    for (std::uint64_t word = same; word == same && until < end;) {
      std::memcpy(&word, marks + until, kStep);
      until = std::min(until + std::countr_zero(word ^ same) / 8, end);
    }
    add(from, until);
  }
  std::memset(marks + first, 0, end - first);
}

}  // namespace

std::uint64_t TouchMarks::chunks_in(unsigned layer) const {
  return (buffer_size_ >> TouchLayer::numbered(layer).shift >> kMarkChunkShift) + 1;
}

std::uint8_t* const* TouchMarks::provide(std::uint64_t layers) {
  for (; layers != 0; layers &= layers - 1) {
    const unsigned layer = std::countr_zero(layers);
    if (table_.at(layer) != nullptr) continue;
    const std::uint64_t flags = aligned_size(chunks_in(layer));
    const std::uint64_t marks = (buffer_size_ >> TouchLayer::numbered(layer).shift) + 2 * kMostInlineMarks;
    table_.at(layer) = pages_.emplace_back(flags + marks).as<std::uint8_t>() + flags;
  }
  return table_.data();
}

std::vector<OffsetSet> TouchMarks::take(unsigned layer) {
  std::vector<OffsetSet> by_site;
  std::uint8_t* marks = table_.at(layer);
  const unsigned shift = TouchLayer::numbered(layer).shift;
  std::uint8_t* flags = marks - chunks_in(layer);
  for (std::uint8_t* flag = marks;
       (flag = static_cast<std::uint8_t*>(::memrchr(flags, 1, flag - flags))) != nullptr;) {
    *flag = 0;
    const std::uint64_t first = static_cast<std::uint64_t>(marks - 1 - flag) << kMarkChunkShift;
    const std::uint64_t end = first + (1 << kMarkChunkShift) + kMostInlineMarks;
    take_granules(marks, first, std::min(end, (buffer_size_ >> shift) + 1), shift, by_site);
  }
  return by_site;
}

void mark_granules(std::uint8_t* marks, std::uint64_t first, std::uint64_t end, std::uint8_t number) {
  // Writing only when needed keeps the line in every core's cache.
  const auto set = [](std::uint8_t& byte, std::uint8_t value) {
    const std::atomic_ref shared(byte);
    if (shared.load(std::memory_order_relaxed) == 0) shared.store(value, std::memory_order_relaxed);
  };
  for (std::uint64_t granule = first; granule < end; ++granule) set(marks[granule], number);
  for (std::uint64_t chunk = first >> kMarkChunkShift; chunk << kMarkChunkShift < end; ++chunk)
    set(*(marks - 1 - chunk), 1);
}

}  // namespace kernscope::core::emulator
