#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <unordered_map>

#include "emulator/abi/group_state.hpp"
#include "emulator/runtime/memory/device_memory.hpp"

namespace kernscope::core::emulator {

/// As in CUDA.
inline constexpr std::uint64_t kDefaultHeapBytes = 8 << 20;

/// What kernels get from malloc. Each block is a buffer with bounds of its own, and outlives its launch.
///
/// Groups call it from all threads. A faulty one may be inside a block while another frees it, so a freed
/// block loses its address at once, but its memory only when each running group has called again.
class DeviceHeap {
 public:
  explicit DeviceHeap(DeviceMemory& memory) : memory_(memory) {}

  void set_size(std::uint64_t bytes) { size_ = std::min(bytes, kMaxBufferBytes); }

  /// Null if the heap is full. `prepare` gets the block before anyone can find it.
  Buffer* allocate(std::uint64_t size, const std::function<void(Buffer&)>& prepare = {});
  /// The live block that starts at this address, or null.
  [[nodiscard]] Buffer* find(DeviceAddress address) const;
  /// Returns false if another group has just done so.
  bool deallocate(const Buffer& block);
  void clear();

  /// The group runs, and holds no block that was freed before now.
  void check_in(const Group& group);
  void check_out(const Group& group);

  /// Until the journal ends, `undo` can bring the heap back to how it is now.
  void begin_journal();
  void undo();
  void end_journal();

  /// Stands for any block in what is remembered beyond its life.
  static const Object& any_block();
  static bool is_block(const Object& object) { return object.buffer != nullptr && object.buffer->is_on_heap; }

 private:
  struct Block {
    std::shared_ptr<Buffer> buffer;
    std::uint64_t journal = 0;  ///< The last that had begun when it was allocated.
  };

  void drop_unreachable();

  DeviceMemory& memory_;
  std::mutex mutex_;
  std::unordered_map<DeviceAddress, Block> blocks_;
  std::uint64_t size_ = kDefaultHeapBytes;
  std::uint64_t used_ = 0;

  std::deque<std::shared_ptr<Buffer>> freed_;
  std::uint64_t frees_ = 0;
  std::map<const Group*, std::uint64_t> running_;  ///< How many frees there had been at each one's last call.

  std::uint64_t journal_ = 0;
  bool keeps_journal_ = false;
  std::size_t ids_at_journal_ = 0;
  std::vector<Block> older_freed_;
};

}  // namespace kernscope::core::emulator
