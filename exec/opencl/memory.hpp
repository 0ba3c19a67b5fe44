#pragma once

#include <list>
#include <span>

#include "emulator/host/call_stack.hpp"
#include "exec/common/history.hpp"
#include "exec/opencl/context.hpp"
#include "exec/opencl/rect.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::exec::opencl {

struct ImageFacts {
  ImageKind kind;
  ImageView view;
};

struct Mapping {
  const Object* through;  ///< Only compared: the object that was mapped.
  void* pointer;
  Rect rect;  ///< Within the root.
  bool writes;
  CallStack caller;
  std::shared_ptr<bool> has_begun;  ///< Set by the command, which may outlive the mapping.
  bool is_ending = false;
};

/// A buffer or an image. The bytes of a sub-buffer, and of an image made from a buffer, are its root's.
struct Memory : Member {
  using Id = cl_mem;
  static constexpr Kind kKind{"memory object", CL_INVALID_MEM_OBJECT};

  ~Memory() override;

  /// Gives a root its bytes, from `host` if the flags say so. There they lie as `layout` says.
  void allocate(void* host, const Rect& layout);
  /// Makes it a part of `whole`, whose flags fill in for those that it lacks.
  void place_in(std::shared_ptr<Memory> whole, std::uint64_t start);

  [[nodiscard]] Memory& root() { return parent ? parent->root() : *this; }
  [[nodiscard]] std::uint64_t offset_in_root() const {
    return parent ? offset + parent->offset_in_root() : 0;
  }
  [[nodiscard]] BufferAccess access() const;
  /// Only a root can be.
  [[nodiscard]] bool is_lent() const { return tracked.on_host.address != 0; }
  /// The memory that the program has lent for a byte of this object; null if it has lent none.
  [[nodiscard]] std::byte* host_address(std::uint64_t at) const;

  // A program may change lent memory between commands, so each command copies what it touches in and out.
  /// Where the bytes are, whether or not they are up to date.
  std::span<std::byte> bytes(std::uint64_t at, std::uint64_t count);
  /// Before the emulator uses them, since a mapping may be watched.
  void open(std::uint64_t at, std::uint64_t count) { bytes(at, count); }
  std::span<std::byte> fresh_bytes(std::uint64_t at, std::uint64_t count);
  /// After a change that the emulator knows of.
  void publish_bytes(std::uint64_t at, std::uint64_t count);
  /// After a change through `bytes`.
  void mark_written(std::uint64_t at, std::uint64_t count);

  [[nodiscard]] Access access_to(AccessKind kind, const Rect& rect);
  /// A map fills the memory that it gives the host.
  [[nodiscard]] Access access_to_mapping(const Rect& rect);
  BufferHandle own_storage();
  /// What a kernel is given. A part gets a copy of its own, so that the checks know its bounds.
  BufferHandle lend_to_kernel();
  void take_back_changed();

  cl_mem_flags flags = 0;
  std::uint64_t size = 0;
  std::optional<ImageFacts> image;
  std::shared_ptr<Memory> parent;
  std::uint64_t offset = 0;
  std::vector<cl_mem_properties> properties;
  Rect host_layout;
  std::list<Mapping> mappings;  ///< A root's, with those of its parts.
  std::optional<BufferHandle> storage;
  TrackedMemory tracked;  ///< A root's.

 private:
  void exchange_with_host(std::uint64_t at, std::uint64_t count, bool is_inward);

  friend void copy_bytes(Memory& from, std::uint64_t source, Memory& to, std::uint64_t target,
                         std::uint64_t count);
};

/// For a transfer, before it touches the host's memory.
Access access_to_host(AccessKind kind, const void* host, const Rect& layout);

/// What was never written stays so.
void copy_bytes(Memory& from, std::uint64_t source, Memory& to, std::uint64_t target, std::uint64_t count);

/// Refuses flags that exclude each other or do not suit `host`.
void require_flags(cl_mem_flags flags, const void* host);
/// No property is supported, but an empty list is remembered.
cl_mem with_properties(const cl_mem_properties* properties, const std::function<cl_mem()>& create);

}  // namespace kernscope::core::exec::opencl
