#pragma once

// Keeping every access would take memory in proportion to the launch's work. Findings are pairs of source
// lines, though, so an access may be forgotten once another from the same site would show the same races.
// `add` has the two cases of that.

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstring>
#include <utility>
#include <vector>

#include "emulator/abi/kernel_layout.hpp"
#include "emulator/runtime/memory/pages.hpp"

namespace kernscope::core::emulator {

/// The item of a group's asynchronous copy, whose time is that of the wait for it.
inline constexpr std::uint32_t kCopyItem = 0xffff;
/// The same for a copy that belongs to one thread, which alone can wait for it.
constexpr std::uint32_t copy_by(std::uint32_t item) { return 0x8000 | item; }
constexpr bool is_copy_item(std::uint32_t item) { return item >= copy_by(0); }
constexpr std::uint32_t owner_of(std::uint32_t item) { return item == kCopyItem ? item : item & ~copy_by(0); }

/// An access to some bytes of one word.
struct Record {
  std::uint64_t group = 0;
  std::uint32_t time = 0;      ///< For an asynchronous copy, its number.
  std::uint32_t barriers = 0;  ///< How many its group had passed, whatever they fence.
  std::uint32_t site = 0;
  std::uint32_t value = 0;  ///< The word after a write.
  std::uint32_t next = 0;
  std::uint16_t item = 0;
  std::uint8_t bytes : 4 = 0;  ///< A bit for each.
  Extent extent : 4 = Extent::Device;
  AccessKind kind : 7 = AccessKind::Read;
  bool rewrites : 1 = false;  ///< It stores what was last read there.
};

/// Of the bytes that both touch.
inline bool have_same_value(const Record& a, const Record& b) {
  for (unsigned byte = 0; byte < sizeof a.value; ++byte) {
    if (((a.bytes & b.bytes) >> byte & 1) != 0 && ((a.value ^ b.value) >> (8 * byte) & 0xff) != 0)
      return false;
  }
  return true;
}

/// The accesses to each word of some memory that a later one could still race with, newest first. Each kind
/// has its own list, so that a read never walks past other reads.
class AccessHistory {
 public:
  static constexpr std::uint64_t kWord = 4;

  /// Without release and acquire, three records for each site and word are enough to find every race.
  AccessHistory(std::uint64_t size, bool only_barriers)
      : heads_((size / kWord + 1) * sizeof(Heads)),
        only_barriers_(only_barriers),
        chunk_shift_(std::clamp(static_cast<unsigned>(std::bit_width(size)), 4U, 14U)) {}

  void clear() {
    std::memset(heads_.data(), 0, heads_.size());
    used_ = 1;
    free_ = 0;
  }

  /// Whether the work-item of `access` has read its word.
  [[nodiscard]] bool has_read(std::uint64_t word, const Record& access) const {
    std::uint32_t at = head(word, AccessKind::Read);
    while (at != 0 && (record(at).group != access.group || record(at).item != access.item))
      at = record(at).next;
    return at != 0;
  }

  [[nodiscard]] bool is_as_last_read(std::uint64_t word, const Record& access) const {
    std::uint32_t at = head(word, AccessKind::Read);
    while (at != 0 && (access.bytes & ~record(at).bytes) != 0) at = record(at).next;
    return at != 0 && have_same_value(record(at), access);
  }

  /// Calls `visit` with the records that conflict with `access`. Where it returns false, one list is cut
  /// short.
  template <class Visit>
  void for_each_conflict(std::uint64_t word, const Record& access, bool atomics_conflict,
                         const Visit& visit) const {
    for (const AccessKind kind :
         {AccessKind::Write, AccessKind::Read, AccessKind::AtomicWrite, AccessKind::AtomicRead}) {
      if ((!writes(kind) && !writes(access.kind)) ||
          (is_atomic(kind) && is_atomic(access.kind) && !atomics_conflict))
        continue;
      for (std::uint32_t at = head(word, kind); at != 0; at = record(at).next) {
        if ((record(at).bytes & access.bytes) != 0 && !visit(record(at))) break;
      }
    }
  }

  /// Drops the records of the same site that precede `access`: whatever races with them races with it too.
  template <class Precedes>
  void add(std::uint64_t word, const Record& access, const Precedes& precedes) {
    unsigned unordered = 0;
    unsigned in_own_group = 0;
    std::uint64_t a_group = 0;
    bool two_groups = false;
    std::uint32_t* link = &head(word, access.kind);
    // With release and acquire a list may hold a record for every work-item, so only its front is tidied.
    for (unsigned seen = 0; *link != 0 && (only_barriers_ || seen < kTidiedRecords);) {
      Record& old = record(*link);
      const bool same_site =
          old.site == access.site && old.bytes == access.bytes && old.extent == access.extent;
      // A race across a barrier may be a mere warning, so the later of two such records says more.
      const bool is_outdated = old.group == access.group && old.barriers != access.barriers;
      if (same_site && (precedes(old) || (only_barriers_ && is_outdated && in_own_group != 0))) {
        const std::uint32_t dropped = std::exchange(*link, old.next);
        old.next = std::exchange(free_, dropped);
        continue;
      }
      link = &old.next;
      ++seen;
      if (!same_site) continue;
      two_groups |= unordered++ != 0 && old.group != a_group;
      a_group = old.group;
      in_own_group += old.group == access.group && !is_outdated ? 1 : 0;
    }
    // Anything that is unordered with this access is then unordered with one of those too.
    if (only_barriers_ && (two_groups || in_own_group >= 2)) return;
    push(head(word, access.kind), access);
  }

 private:
  static constexpr unsigned kTidiedRecords = 6;

  using Heads = std::array<std::uint32_t, 4>;

  [[nodiscard]] std::uint32_t& head(std::uint64_t word, AccessKind kind) const {
    return heads_.as<Heads>()[word][(is_atomic(kind) ? 2 : 0) + (writes(kind) ? 1 : 0)];
  }

  [[nodiscard]] Record& record(std::uint32_t index) const {
    return chunks_[index >> chunk_shift_].as<Record>()[index & ((1U << chunk_shift_) - 1)];
  }

  void push(std::uint32_t& list, const Record& access) {
    if (free_ == 0 && used_ >> chunk_shift_ == chunks_.size())
      chunks_.emplace_back(sizeof(Record) << chunk_shift_);
    const std::uint32_t at = free_ != 0 ? std::exchange(free_, record(free_).next) : used_++;
    record(at) = access;
    record(at).next = std::exchange(list, at);
  }

  Pages heads_;
  bool only_barriers_;
  unsigned chunk_shift_;  ///< A kernel may have thousands of small heap blocks.
  std::vector<Pages> chunks_;
  std::uint32_t used_ = 1;  ///< Record 0 ends every list.
  std::uint32_t free_ = 0;
};

}  // namespace kernscope::core::emulator
