#include "emulator/runtime/races/vector_clock.hpp"

#include <algorithm>
#include <bit>
#include <utility>

namespace kernscope::core::emulator {

namespace {

/// The bits of an edition above these say which clock it is of.
constexpr unsigned kEditionBits = 24;

}  // namespace

std::uint32_t VectorClock::time_of(std::uint64_t key) const {
  const Node* node = root_.get();
  if (node == nullptr) return 0;
  while (node->bit != 0) node = ((key & node->bit) != 0 ? node->high : node->low).get();
  return node->key == key ? node->time : 0;
}

void VectorClock::raise(std::uint64_t key, std::uint32_t time) {
  if (time <= time_of(key)) return;
  root_ = joined(root_, new Node(key, time));
}

std::uint64_t VectorClock::new_id() {
  constexpr std::uint64_t kBatch = 1 << 20;
  static std::atomic<std::uint64_t> batches = 0;
  thread_local std::uint64_t next = 0;
  if (next % kBatch == 0) next = ++batches * kBatch;
  return next++;
}

void VectorClock::stamp(const Node& node, std::uint64_t edition) {
  if (node.bit == 0 || node.edition.load(std::memory_order_relaxed) != 0) return;
  node.edition.store(edition, std::memory_order_relaxed);
  stamp(*node.low, edition);
  stamp(*node.high, edition);
}

void VectorClock::grow(const VectorClock& other, std::uint64_t& edition) {
  if (other.empty()) return;
  static std::atomic<std::uint64_t> clocks = 0;
  if (edition % (1 << kEditionBits) == 0) edition = ++clocks << kEditionBits;
  join(other);
  stamp(*root_, edition++);
}

bool VectorClock::is_noted_to_cover(const Node& a, const Node& b) {
  if (&a == &b || a.covered_id.load(std::memory_order_relaxed) == b.id) return true;
  const std::uint64_t ours = a.edition.load(std::memory_order_relaxed);
  const std::uint64_t theirs = b.edition.load(std::memory_order_relaxed);
  return theirs != 0 && ours >= theirs && (ours ^ theirs) >> kEditionBits == 0 && a.bit == b.bit &&
         (a.key ^ b.key) >> 1 < a.bit;
}

bool VectorClock::covers(const Node& a, const Node& b) {
  if (is_noted_to_cover(a, b)) return true;
  if (b.bit > a.bit || std::bit_floor(a.key ^ b.key) > a.bit) return false;
  if (a.bit == 0) return a.time >= b.time;
  if (b.bit < a.bit) return covers((b.key & a.bit) != 0 ? *a.high : *a.low, b);
  if (!covers(*a.low, *b.low) || !covers(*a.high, *b.high)) return false;
  a.covered_id.store(b.id, std::memory_order_relaxed);
  return true;
}

// Where both would do, `b` is kept. Those that acquire one clock then come to share its nodes.
VectorClock::Tree VectorClock::joined(const Tree& a, const Tree& b) {
  if (a == nullptr || is_noted_to_cover(*b, *a)) return b;
  if (is_noted_to_cover(*a, *b)) return a;
  if (const std::uint64_t bit = std::bit_floor(a->key ^ b->key); bit > std::max(a->bit, b->bit))
    return (a->key & bit) != 0 ? new Node(bit, b, a) : new Node(bit, a, b);
  const std::uint64_t bit = std::max(a->bit, b->bit);
  if (bit == 0) return a->time > b->time ? a : b;
  const auto half = [&](const Tree& tree, bool is_high) -> const Tree* {
    if (tree->bit == bit) return is_high ? &tree->high : &tree->low;
    return ((tree->key & bit) != 0) == is_high ? &tree : nullptr;
  };
  const auto join_halves = [&](bool is_high) {
    const Tree* ours = half(a, is_high);
    const Tree* theirs = half(b, is_high);
    if (ours != nullptr && theirs != nullptr) return joined(*ours, *theirs);
    return ours != nullptr ? *ours : *theirs;
  };
  Tree low = join_halves(false);
  Tree high = join_halves(true);
  for (const auto& [same, other] : {std::pair(&b, &a), std::pair(&a, &b)}) {
    if ((*same)->low != low || (*same)->high != high) continue;
    (*same)->covered_id.store((*other)->id, std::memory_order_relaxed);
    return *same;
  }
  return new Node(bit, std::move(low), std::move(high));
}

}  // namespace kernscope::core::emulator
