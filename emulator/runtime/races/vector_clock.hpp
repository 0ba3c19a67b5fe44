#pragma once

// A time for each key. A launch has millions of keys, and each release keeps a clock that differs from an
// earlier one in a few. So a clock is a binary trie whose nodes never change: a copy is a pointer, a change
// makes one new path, and a join skips all that the two clocks share. Any thread may read any clock.
//
// At a barrier of the grid, every group joins the last barrier's clock with this one's, and those share
// nothing. Two notes in the nodes keep that short. One names a node that this one was found to cover. The
// other is an edition of a clock that only grows: of two of its nodes for the same keys, the later covers the
// earlier.

#include <llvm/ADT/IntrusiveRefCntPtr.h>

#include <atomic>
#include <cstdint>

namespace kernscope::core::emulator {

class VectorClock {
 public:
  /// 0 if it has none.
  [[nodiscard]] std::uint32_t time_of(std::uint64_t key) const;
  [[nodiscard]] bool empty() const { return root_ == nullptr; }
  /// Whether they share their tree, which makes them equal.
  [[nodiscard]] bool is(const VectorClock& other) const { return root_ == other.root_; }

  [[nodiscard]] bool covers(const VectorClock& other) const {
    return other.empty() || (!empty() && covers(*root_, *other.root_));
  }

  /// A join, for a clock that never shrinks. `edition` starts at 0 and belongs to that clock.
  void grow(const VectorClock& other, std::uint64_t& edition);
  void raise(std::uint64_t key, std::uint32_t time);
  void join(const VectorClock& other) {
    if (!other.empty() && !is(other)) root_ = joined(root_, other.root_);
  }

 private:
  struct Node;
  using Tree = llvm::IntrusiveRefCntPtr<const Node>;

  struct Node : llvm::ThreadSafeRefCountedBase<Node> {
    Node(std::uint64_t key, std::uint32_t time) : time(time), key(key) {}
    Node(std::uint64_t bit, Tree low, Tree high)
        : key(low->key), bit(bit), low(std::move(low)), high(std::move(high)) {}

    std::uint32_t time = 0;
    std::uint64_t key;      ///< Of any leaf below.
    std::uint64_t bit = 0;  ///< The highest in which the keys below differ; 0 in a leaf.
    Tree low;
    Tree high;
    std::uint64_t id = new_id();  ///< Unlike its address, this is never used again.
    mutable std::atomic<std::uint64_t> covered_id = 0;
    mutable std::atomic<std::uint64_t> edition = 0;
  };

  static std::uint64_t new_id();
  static void stamp(const Node& node, std::uint64_t edition);
  static bool is_noted_to_cover(const Node& a, const Node& b);
  static bool covers(const Node& a, const Node& b);
  static Tree joined(const Tree& a, const Tree& b);

  Tree root_;
};

}  // namespace kernscope::core::emulator
