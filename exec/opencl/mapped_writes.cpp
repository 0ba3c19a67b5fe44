#include "exec/opencl/mapped_writes.hpp"

#include <cstring>

#include "exec/common/session.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::core::exec::opencl {
namespace {

using Word = std::uint32_t;
constexpr std::uint64_t kWord = sizeof(Word);

/// It differs from place to place, so that moving it counts as a store. As a float it is far below zero, and
/// as an integer too.
Word pattern_at(std::uint64_t offset) {
  return 0xf5000000 | static_cast<Word>(offset * 0x9e3779b97f4a7c15 >> 40);
}

/// The whole words of one row of a mapping.
class Row {
 public:
  Row(Memory& root, const Rect& rect, std::uint64_t row)
      : first(round_up(rect.start_of(row), kWord)),
        end((rect.start_of(row) + rect.extent[0]) / kWord * kWord),
        bytes_(root.bytes(0, root.size)),
        bits_(session().emulator().written_bits(root.own_storage())) {
    if (bits_.empty()) end = first;
  }

  [[nodiscard]] bool is_unwritten(std::uint64_t at) const { return word_in(bits_, at) == 0; }
  void set(std::uint64_t at, Word word) const { std::memcpy(&bytes_[at], &word, kWord); }

  /// Among many random words a single one can match by chance, so it takes two, or one at an end.
  [[nodiscard]] std::uint64_t untouched_until(std::uint64_t from) const {
    std::uint64_t at = from;
    while (at < end && word_in(bytes_, at) == pattern_at(at) && is_unwritten(at)) at += kWord;
    return at - from > kWord || from == first || at == end ? at : from;
  }

  std::uint64_t first;
  std::uint64_t end;

 private:
  static Word word_in(std::span<const std::byte> bytes, std::uint64_t at) {
    Word word = 0;
    std::memcpy(&word, &bytes[at], kWord);
    return word;
  }

  std::span<std::byte> bytes_;
  std::span<const std::byte> bits_;
};

}  // namespace

void fill_with_pattern(Memory& root, const Rect& rect) {
  for (std::uint64_t number = 0; number < rect.rows(); ++number) {
    const Row row(root, rect, number);
    for (std::uint64_t at = row.first; at < row.end; at += kWord) {
      if (row.is_unwritten(at)) row.set(at, pattern_at(at));
    }
  }
}

void mark_what_host_wrote(Memory& root, const Rect& rect) {
  for (std::uint64_t number = 0; number < rect.rows(); ++number) {
    const Row row(root, rect, number);
    std::uint64_t written_from = rect.start_of(number);
    for (std::uint64_t at = row.first; at < row.end; at += kWord) {
      const std::uint64_t until = row.untouched_until(at);
      if (until == at) continue;
      root.mark_written(written_from, at - written_from);
      for (; at < until; at += kWord) row.set(at, 0);
      written_from = until;
    }
    root.mark_written(written_from, rect.start_of(number) + rect.extent[0] - written_from);
  }
}

}  // namespace kernscope::core::exec::opencl
