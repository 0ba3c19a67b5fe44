#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "emulator/runtime/memory/pages.hpp"

namespace kernscope::core::emulator {

/// Which bits of a buffer have been written. One that is written from its start, as the host usually does it,
/// or that is found to be wholly written, takes no memory.
class Definedness {
 public:
  explicit Definedness(std::uint64_t size) : size_(size) {}

  void mark_written(std::uint64_t offset, std::uint64_t size);
  /// For a copy from `source`, which may be this one.
  void take_bits(std::uint64_t offset, Definedness& source, std::uint64_t source_offset, std::uint64_t size);
  void mark_all_written();
  bool is_whole();
  /// Whether nothing at all can have been written.
  [[nodiscard]] bool is_blank() const { return written_prefix_ == 0 && bits_.data() == nullptr; }

  // The host's stores cannot be seen. So never-written words are given an unlikely pattern, and those that
  // still have it afterwards were left out. `data` is the whole buffer.
  void lay_pattern(std::span<std::byte> data, std::uint64_t offset, std::uint64_t size) const;
  void find_host_writes(std::span<const std::byte> data, std::uint64_t offset, std::uint64_t size);
  /// Does both by itself from now on. Once that has cost too much, all counts as written between launches.
  void share_with_host(std::span<std::byte> data, bool is_new);
  /// For a launch that is put aside while it refers to the bits, and while the host goes on.
  void keep_bits();

  /// A set bit for each written one, for a kernel to update; null if all are set and `may_lose` is false.
  std::byte* bits_for_launch(bool may_lose);
  /// The written bits of one byte.
  [[nodiscard]] std::byte bits_at(std::uint64_t offset) const;
  /// Those of every byte; empty if all are set. Unlike `is_whole`, these two leave a running launch's bits
  /// alone.
  [[nodiscard]] std::vector<std::byte> all_bits() const;
  [[nodiscard]] bool has_bits(std::span<const std::byte> all) const;

  [[nodiscard]] Definedness copy() const;
  [[nodiscard]] bool is_copy_of(const Definedness& other) const;

 private:
  void make_bits();
  void catch_up_with_host();
  [[nodiscard]] bool is_unwritten(std::uint64_t offset, std::uint64_t size) const;
  [[nodiscard]] bool has_all_set() const;

  std::uint64_t size_;
  std::uint64_t written_prefix_ = 0;  ///< Without `bits_`, nothing after it is written.
  Pages bits_;
  bool keeps_bits_ = false;
  std::span<const std::byte> shared_;
  std::uint64_t bytes_to_search_ = 0;
};

}  // namespace kernscope::core::emulator
