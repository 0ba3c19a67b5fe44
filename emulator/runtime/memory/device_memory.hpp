#pragma once

#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "emulator/abi/group_state.hpp"
#include "emulator/runtime/memory/definedness.hpp"
#include "emulator/runtime/memory/pages.hpp"
#include "emulator/runtime/memory/write_trace.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

/// What the race pre-filter keeps for a buffer.
struct PrefilterState {
  Pages cells;
  Pages foreign_cells;
  Pages owners;
  Pages visits;    ///< For each chunk, the stamp of the last launch in which it had a foreign access.
  Pages old_data;  ///< For each chunk that the launch has touched, what it held before.
  Pages old_bits;
  std::uint64_t last_visit = 0;
  std::uint64_t generation = 0;
  unsigned granule_shift = 0;
};

/// A buffer or a program-scope variable. Its device address never changes, so kernels may store pointers to
/// it.
struct Buffer {
  Declaration declaration;
  Pages data;
  Definedness definedness;
  Object object;
  PrefilterState prefilter;
  bool is_on_heap = false;
  std::uint64_t widest_store = 0;  ///< In bytes, of all that kernels may have made here.
  std::optional<WriteTrace> trace;

  /// Throws InputError if the range is not inside the buffer.
  [[nodiscard]] std::span<std::byte> range(std::uint64_t offset, std::uint64_t size) const;
  void restrict_to(BufferAccess access);
  /// Makes `object` ready for a launch that checks definedness.
  void expose_definedness(bool copied_into);
};

/// A buffer that a launch can reach, and what it may do there.
using UsedBuffer = std::pair<Buffer*, Usage>;

/// All global and constant memory, by the id in its addresses.
class DeviceMemory {
 public:
  /// The buffer lives until its last owner lets go.
  std::shared_ptr<Buffer> allocate(Declaration declaration, std::uint64_t size, Space space);

  /// See HostAccess::move_to_host.
  void move_to_host(Buffer& buffer, std::byte* memory, std::uint64_t margin);

  /// Null if no live buffer has this address's id, or lies there in the host's memory.
  [[nodiscard]] Buffer* find(DeviceAddress address) const {
    const std::uint64_t index = object_id_in(address) - kFirstBufferId;
    return index < buffers_.size() ? buffers_[index] : find_on_host(address);
  }
  [[nodiscard]] bool was_released(DeviceAddress address) const {
    return object_id_in(address) - kFirstBufferId < buffers_.size() && find(address) == nullptr;
  }
  [[nodiscard]] std::vector<Buffer*> live_buffers() const;

  /// How many ids have been given out.
  [[nodiscard]] std::size_t ids_used() const { return buffers_.size(); }
  /// Makes `count` the next id. No live buffer has that or a later one, and any that are passed over count as
  /// released.
  void set_ids_used(std::size_t count);

 private:
  struct HostRange {
    DeviceAddress start;
    Buffer* buffer;
  };

  [[nodiscard]] Buffer* find_on_host(DeviceAddress address) const;

  std::map<DeviceAddress, HostRange> on_host_;  ///< By their ends, with their margins.
  std::vector<Buffer*> buffers_;
  /// Reused only when ids run out, so that dangling pointers are noticed.
  std::deque<std::size_t> released_;
};

/// " (buffer 'pong')" if the kernel knows the buffer by another name; else empty.
std::string buffer_alias(const Object& object);

/// Some bytes of an object, as one work-item sees them.
struct Bytespan {
  const Object* object = nullptr;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
};

}  // namespace kernscope::core::emulator
