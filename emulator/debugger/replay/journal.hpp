#pragma once

#include <array>
#include <unordered_set>
#include <vector>

#include "emulator/runtime/definedness/origins.hpp"

namespace kernscope::core::emulator::debug {

/// Keeps what stepped groups overwrite in buffers, block by block.
class Journal {
 public:
  void clear();
  void keep(const Bytespan& bytes);
  /// Gives the buffers back what they held at `clear`.
  void undo() const;

 private:
  static constexpr std::uint64_t kBlock = 256;

  struct Block {
    Buffer* buffer;
    std::uint64_t offset;
    std::array<std::byte, kBlock> data;
    std::array<std::byte, kBlock> bits;

    [[nodiscard]] std::uint64_t size() const { return std::min(kBlock, buffer->data.size() - offset); }
  };

  std::vector<Block> blocks_;
  std::unordered_set<std::uint64_t> kept_;  ///< By device address.
  std::uint64_t latest_ = 0;
};

}  // namespace kernscope::core::emulator::debug
