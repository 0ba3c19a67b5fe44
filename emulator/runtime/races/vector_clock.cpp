#include "emulator/runtime/races/vector_clock.hpp"

#include <algorithm>
#include <bit>

namespace kernscope::core::emulator {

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

// Where both would do, `b` is kept. Those that acquire one clock then come to share its nodes.
VectorClock::Tree VectorClock::joined(const Tree& a, const Tree& b) {
  if (a == nullptr || a == b) return b;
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
  for (const Tree* same : {&b, &a}) {
    if ((*same)->low == low && (*same)->high == high) return *same;
  }
  return new Node(bit, std::move(low), std::move(high));
}

}  // namespace kernscope::core::emulator
