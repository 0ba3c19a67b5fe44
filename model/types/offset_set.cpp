#include "model/types/offset_set.hpp"

#include <algorithm>
#include <bit>

namespace kernscope::core {
namespace {

constexpr std::uint64_t kWordBits = 64;
constexpr std::uint64_t kAllBits = UINT64_MAX;

/// The bits of a word that stand for offsets in a range, which must meet it.
std::uint64_t bits_between(std::uint64_t word, std::uint64_t start, std::uint64_t end) {
  const std::uint64_t low = std::max(start, word * kWordBits) % kWordBits;
  const std::uint64_t high = std::min(end - word * kWordBits, kWordBits);
  return kAllBits << low & kAllBits >> (kWordBits - high);
}

}  // namespace

void OffsetSet::push(Run run) {
  if (run.first >= run.end || run.bits == 0) return;
  if (!empty() && runs_.back().end == run.first && runs_.back().bits == run.bits) {
    runs_.back().end = run.end;
  } else {
    runs_.push_back(run);
  }
}

void OffsetSet::append(std::uint64_t start, std::uint64_t size) {
  if (size == 0) return;
  const std::uint64_t first = start / kWordBits;
  const std::uint64_t last = (start + size - 1) / kWordBits;
  std::uint64_t bits = bits_between(first, start, start + size);
  if (!empty() && runs_.back().end > first) {
    bits |= runs_.back().bits;
    if (--runs_.back().end == runs_.back().first) runs_.pop_back();
  }
  push({first, first + 1, bits});
  push({first + 1, last, kAllBits});
  if (last != first) push({last, last + 1, bits_between(last, start, start + size)});
}

void OffsetSet::append(const OffsetSet& offsets, std::uint64_t origin) {
  const std::uint64_t words = origin / kWordBits;
  for (const Run& run : offsets.runs_) push({run.first + words, run.end + words, run.bits});
}

std::uint64_t OffsetSet::first() const {
  return runs_.front().first * kWordBits + std::countr_zero(runs_.front().bits);
}

std::uint64_t OffsetSet::end() const {
  return runs_.back().end * kWordBits - std::countl_zero(runs_.back().bits);
}

std::uint64_t OffsetSet::count() const {
  std::uint64_t total = 0;
  for (const Run& run : runs_) total += (run.end - run.first) * std::popcount(run.bits);
  return total;
}

bool OffsetSet::contains(std::uint64_t offset) const { return meets(offset, 1); }

bool OffsetSet::meets(std::uint64_t start, std::uint64_t size) const {
  const std::uint64_t end = start + std::min(size, UINT64_MAX - start);
  for (auto run = std::ranges::upper_bound(runs_, start / kWordBits, {}, &Run::end); run != runs_.end();
       ++run) {
    for (std::uint64_t word = std::max(run->first, start / kWordBits); word < run->end; ++word) {
      if (std::max(word * kWordBits, start) >= end) return false;
      if ((run->bits & bits_between(word, start, end)) != 0) return true;
    }
  }
  return false;
}

bool OffsetSet::has_word_of(const OffsetSet& other) const {
  if (other.runs() > runs()) return other.has_word_of(*this);
  auto run = runs_.begin();
  for (const Run& wanted : other.runs_) {
    run = std::ranges::upper_bound(run, runs_.end(), wanted.first, {}, &Run::end);
    for (auto next = run; next != runs_.end() && next->first < wanted.end; ++next) {
      if ((next->bits & wanted.bits) != 0) return true;
    }
  }
  return false;
}

OffsetSet OffsetSet::moved_by(std::uint64_t distance) const {
  const std::uint64_t words = distance / kWordBits;
  const std::uint64_t bits = distance % kWordBits;
  OffsetSet staying;
  OffsetSet spilling;
  for (const Run& run : runs_) {
    staying.push({run.first + words, run.end + words, run.bits << bits});
    if (bits != 0)
      spilling.push({run.first + words + 1, run.end + words + 1, run.bits >> (kWordBits - bits)});
  }
  return bits != 0 ? staying | spilling : staying;
}

OffsetSet OffsetSet::blocks_met(std::uint64_t size) const {
  const std::uint64_t words = size / kWordBits;
  OffsetSet blocks;
  for (const Run& run : runs_)
    blocks.append(run.first / words, (run.end - 1) / words + 1 - run.first / words);
  return blocks;
}

OffsetSet OffsetSet::blocks_filled(std::uint64_t size) const {
  const std::uint64_t words = size / kWordBits;
  OffsetSet blocks;
  for (const Run& run : runs_) {
    const std::uint64_t first = (run.first + words - 1) / words;
    if (run.bits == kAllBits && first < run.end / words) blocks.append(first, run.end / words - first);
  }
  return blocks;
}

void OffsetSet::for_each_range(const std::function<bool(std::uint64_t, std::uint64_t)>& visit) const {
  std::uint64_t start = 0;
  std::uint64_t end = 0;
  const auto add = [&](std::uint64_t from, std::uint64_t size) {
    if (from != end && start != end && !visit(start, end - start)) return false;
    if (from != end) start = from;
    end = from + size;
    return true;
  };
  for (const Run& run : runs_) {
    if (run.bits == kAllBits && !add(run.first * kWordBits, (run.end - run.first) * kWordBits)) return;
    for (std::uint64_t word = run.first; run.bits != kAllBits && word < run.end; ++word) {
      for (std::uint64_t bits = run.bits; bits != 0; bits &= bits + (bits & -bits)) {
        const int low = std::countr_zero(bits);
        if (!add(word * kWordBits + low, std::countr_one(bits >> low))) return;
      }
    }
  }
  if (start != end) visit(start, end - start);
}

template <class Operation>
OffsetSet OffsetSet::combine(const OffsetSet& a, const OffsetSet& b, Operation operation) {
  constexpr Run kBeyond{UINT64_MAX, UINT64_MAX, 0};
  OffsetSet result;
  std::uint64_t word = 0;
  for (std::size_t i = 0, j = 0; i < a.runs_.size() || j < b.runs_.size();) {
    const Run& left = i < a.runs_.size() ? a.runs_[i] : kBeyond;
    const Run& right = j < b.runs_.size() ? b.runs_[j] : kBeyond;
    const auto next_change = [&](const Run& run) { return word < run.first ? run.first : run.end; };
    const auto bits = [&](const Run& run) { return word < run.first ? 0 : run.bits; };
    const std::uint64_t end = std::min(next_change(left), next_change(right));
    result.push({word, end, operation(bits(left), bits(right))});
    word = end;
    if (word == left.end) ++i;
    if (word == right.end) ++j;
  }
  return result;
}

OffsetSet operator|(const OffsetSet& a, const OffsetSet& b) {
  return OffsetSet::combine(a, b, std::bit_or());
}
OffsetSet operator&(const OffsetSet& a, const OffsetSet& b) {
  return OffsetSet::combine(a, b, std::bit_and());
}

OffsetSet operator-(const OffsetSet& a, const OffsetSet& b) {
  return OffsetSet::combine(a, b, [](std::uint64_t left, std::uint64_t right) { return left & ~right; });
}

}  // namespace kernscope::core
