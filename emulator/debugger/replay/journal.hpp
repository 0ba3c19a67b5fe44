#pragma once

#include <array>
#include <unordered_set>
#include <vector>

#include "emulator/runtime/state/group.hpp"

namespace kernscope::core::emulator::debug {

/// Keeps what stepped groups overwrite in buffers, chunk by chunk.
class Journal {
 public:
  void clear();
  void keep(const Bytespan& bytes);
  /// Gives the buffers back what they held at `clear`.
  void undo() const;

 private:
  static constexpr std::uint64_t kChunk = 256;

  struct Chunk {
    Buffer* buffer;
    std::uint64_t offset;
    std::array<std::byte, kChunk> data;
    std::array<std::byte, kChunk> bits;

    [[nodiscard]] std::uint64_t size() const { return std::min(kChunk, buffer->data.size() - offset); }
  };

  std::vector<Chunk> chunks_;
  std::unordered_set<DeviceAddress> kept_;
  DeviceAddress latest_{};
};

}  // namespace kernscope::core::emulator::debug
