#pragma once

#include <algorithm>
#include <memory>
#include <unordered_map>

#include "emulator/abi/group_state.hpp"
#include "emulator/runtime/memory/device_memory.hpp"

namespace kernscope::core::emulator {

/// As in CUDA.
inline constexpr std::uint64_t kDefaultHeapBytes = 8 << 20;

/// What kernels get from malloc. Each block is a buffer with bounds of its own, and outlives its launch.
class DeviceHeap {
 public:
  explicit DeviceHeap(DeviceMemory& memory) : memory_(memory) {}

  void set_size(std::uint64_t bytes) { size_ = std::min(bytes, kMaxBufferBytes); }

  /// Null if the heap is full.
  Buffer* allocate(std::uint64_t size);
  /// The live block that starts at this address, or null.
  [[nodiscard]] Buffer* find(DeviceAddress address) const;
  void deallocate(const Buffer& block);
  void clear() {
    blocks_.clear();
    used_ = 0;
  }

  /// Stands for any block in what is remembered beyond its life.
  static const Object& any_block();
  static bool is_block(const Object& object) { return object.buffer != nullptr && object.buffer->is_on_heap; }

 private:
  DeviceMemory& memory_;
  std::unordered_map<DeviceAddress, std::shared_ptr<Buffer>> blocks_;
  std::uint64_t size_ = kDefaultHeapBytes;
  std::uint64_t used_ = 0;
};

}  // namespace kernscope::core::emulator
