#pragma once

#include <boost/container/small_vector.hpp>

#include <cstdint>
#include <functional>

namespace kernscope::core {

/// A set of offsets, such as the bytes that a command has touched. It is kept as runs of equal 64-bit words,
/// so a range takes as little room as every other element of one.
class OffsetSet {
 public:
  OffsetSet() = default;
  OffsetSet(std::uint64_t start, std::uint64_t size) { append(start, size); }

  /// No offset so far may lie beyond `start`.
  void append(std::uint64_t start, std::uint64_t size);
  /// Adds a set whose offsets count from `origin`, which is a multiple of 64 beyond all so far.
  void append(const OffsetSet& offsets, std::uint64_t origin);

  [[nodiscard]] bool empty() const { return runs_.empty(); }
  // These two need a set that is not empty.
  [[nodiscard]] std::uint64_t first() const;
  [[nodiscard]] std::uint64_t end() const;
  [[nodiscard]] std::uint64_t count() const;
  [[nodiscard]] bool contains(std::uint64_t offset) const;
  /// Allocates nothing.
  [[nodiscard]] bool meets(std::uint64_t start, std::uint64_t size) const;
  [[nodiscard]] bool meets(const OffsetSet& other) const {
    return !empty() && !other.empty() && runs_.front().first < other.runs_.back().end &&
           other.runs_.front().first < runs_.back().end && has_word_of(other);
  }
  /// A measure of the room that it takes.
  [[nodiscard]] std::size_t runs() const { return runs_.size(); }

  [[nodiscard]] OffsetSet moved_by(std::uint64_t distance) const;
  /// The numbers of the blocks that it meets, or that it fills. `size` is a multiple of 64.
  [[nodiscard]] OffsetSet blocks_met(std::uint64_t size) const;
  [[nodiscard]] OffsetSet blocks_filled(std::uint64_t size) const;

  /// Gives the start and size of each longest range, in order, for as long as `visit` returns true.
  void for_each_range(const std::function<bool(std::uint64_t, std::uint64_t)>& visit) const;

  friend OffsetSet operator|(const OffsetSet& a, const OffsetSet& b);
  friend OffsetSet operator&(const OffsetSet& a, const OffsetSet& b);
  friend OffsetSet operator-(const OffsetSet& a, const OffsetSet& b);
  bool operator==(const OffsetSet&) const = default;

 private:
  /// Words from `first` to before `end`, each with these bits, of which there is at least one.
  struct Run {
    std::uint64_t first, end, bits;

    bool operator==(const Run&) const = default;
  };

  [[nodiscard]] bool has_word_of(const OffsetSet& other) const;
  void push(Run run);
  template <class Operation>
  static OffsetSet combine(const OffsetSet& a, const OffsetSet& b, Operation operation);

  boost::container::small_vector<Run, 3> runs_;  ///< A range takes up to three.
};

}  // namespace kernscope::core
