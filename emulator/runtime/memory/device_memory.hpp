#pragma once

#include <array>
#include <atomic>
#include <deque>
#include <map>
#include <memory>
#include <span>
#include <vector>

#include "emulator/abi/group_state.hpp"
#include "emulator/runtime/memory/definedness.hpp"
#include "emulator/runtime/memory/pages.hpp"
#include "emulator/runtime/memory/touch_marks.hpp"
#include "emulator/runtime/memory/write_trace.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::emulator {

/// A buffer or a program-scope variable. Its device address never changes, so kernels may store pointers to
/// it.
struct Buffer {
  Declaration declaration;
  Pages data;
  Definedness definedness;
  Object object;
  std::shared_ptr<RaceShadow> own_shadow;  ///< Of a heap block, in the launch that allocated it.
  bool is_on_heap = false;
  bool is_on_host = false;         ///< The host reads and writes it in place.
  std::uint64_t widest_store = 0;  ///< In bytes, of all that kernels may have made here.
  std::optional<WriteTrace> trace;
  std::shared_ptr<TouchMarks> marks;          ///< Those of a heap block are read after it has been freed.
  std::atomic<std::uint64_t> joined_run = 0;  ///< See LateBuffers.

  /// Throws InputError if the range is not inside the buffer.
  [[nodiscard]] std::span<std::byte> range(std::uint64_t offset, std::uint64_t size) const;
  void restrict_to(BufferAccess access);
  /// Makes `object` ready for a launch that checks definedness.
  void expose_definedness(bool copied_into);
};

/// A buffer that a launch can reach, and what it may do there.
using UsedBuffer = std::pair<Buffer*, Usage>;

/// Memory of the host's that takes the place of a buffer's own.
struct HostMemory {
  DeviceAddress address{};     ///< Where the host and its kernels see it.
  std::byte* bytes = nullptr;  ///< Where the emulator does.
  std::uint64_t margin = 0;    ///< Pointers that stray by up to this much are blamed on it.
  bool is_new = false;         ///< Nobody has written it.
};

/// All global and constant memory, by the id in its addresses.
class DeviceMemory {
 public:
  /// The buffer lives until its last owner lets go.
  std::shared_ptr<Buffer> allocate(Declaration declaration, std::uint64_t size, Space space) {
    return place(make_buffer(std::move(declaration), size, space));
  }
  // Its two steps. Only the second gives an address, and must not overlap with other changes.
  static std::unique_ptr<Buffer> make_buffer(Declaration declaration, std::uint64_t size, Space space);
  std::shared_ptr<Buffer> place(std::unique_ptr<Buffer> buffer);
  /// One that cannot be found counts as released, but keeps its id.
  void set_findable(Buffer& buffer, bool is_findable) {
    entry(object_id_in(buffer.object.address) - kFirstBufferId) = is_findable ? &buffer : nullptr;
  }

  void move_to_host(Buffer& buffer, const HostMemory& memory);
  [[nodiscard]] bool has_any_on_host() const { return !on_host_.empty(); }

  /// Null if no live buffer has this address's id, or lies there in the host's memory. It may overlap with
  /// changes to the heap.
  [[nodiscard]] Buffer* find(DeviceAddress address) const {
    const std::uint64_t index = object_id_in(address) - kFirstBufferId;
    return index < ids_used_ ? entry(index).load() : find_on_host(address);
  }
  [[nodiscard]] bool was_released(DeviceAddress address) const {
    return object_id_in(address) - kFirstBufferId < ids_used_ && find(address) == nullptr;
  }
  [[nodiscard]] std::vector<Buffer*> live_buffers() const;

  [[nodiscard]] std::uint64_t released_bytes() const { return released_bytes_; }

  /// How many ids have been given out.
  [[nodiscard]] std::size_t ids_used() const { return ids_used_; }
  /// Makes `count` the next id. No live buffer has that or a later one, and any that are passed over count as
  /// released.
  void set_ids_used(std::size_t count);

 private:
  struct HostRange {
    DeviceAddress start;
    Buffer* buffer;
  };

  static constexpr std::size_t kPageIds = 1 << 12;
  using Page = std::array<std::atomic<Buffer*>, kPageIds>;

  [[nodiscard]] std::atomic<Buffer*>& entry(std::size_t index) const {
    return (*pages_[index / kPageIds])[index % kPageIds];
  }
  [[nodiscard]] Buffer* find_on_host(DeviceAddress address) const;

  std::map<DeviceAddress, HostRange> on_host_;  ///< By their ends, with their margins.
  /// The buffers by index, in pages that never move.
  std::vector<std::unique_ptr<Page>> pages_{kObjectIds / kPageIds + 1};
  std::atomic<std::size_t> ids_used_ = 0;
  /// Reused only when ids run out, so that dangling pointers are noticed.
  std::deque<std::size_t> released_;
  std::uint64_t released_bytes_ = 0;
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
