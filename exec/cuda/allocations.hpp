#pragma once

#include <optional>

#include "exec/common/history.hpp"
#include "exec/cuda/api.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::exec::cuda {

/// Memory that kernels may use. All but a device's own has its real address, since the host uses it too.
struct Allocation {
  enum class Kind : std::uint8_t { Device, Managed, Pinned, Registered };

  Kind kind = Kind::Device;
  std::string name;
  Address address = 0;
  std::uint64_t size = 0;
  BufferHandle buffer{};
  Handle owner = nullptr;
  bool is_variable = false;
  bool is_stream_ordered = false;  ///< It then outlives its context.
  unsigned flags = 0;
  Lifetime life = Lifetime::begin();
  std::shared_ptr<TrackedMemory> tracked;
  std::byte* alias = nullptr;  ///< Where the emulator reaches managed and pinned memory.

  [[nodiscard]] bool is_freed() const { return life.ended.has_value(); }
  [[nodiscard]] bool is_pinned() const { return kind == Kind::Pinned || kind == Kind::Registered; }
  /// Where it was freed, if it was, and where it was made.
  [[nodiscard]] std::vector<Note> history() const {
    return life.history("'" + name + "'", is_variable ? "" : "allocated", "freed");
  }
};

/// `host` is for registered memory.
Allocation& allocate(Allocation::Kind kind, std::uint64_t size, Handle owner, Address host = 0);
/// Takes over a module's variable.
Allocation& add_variable(const std::string& name, BufferHandle buffer, bool is_managed, Handle module);

/// The two steps of `release`. A stream-ordered free takes the second only when its turn comes.
void mark_freed(Allocation& allocation);
void free_buffer(const Allocation& allocation);
void release(Allocation& allocation);
void free_all_owned_by(Handle owner);

/// The allocation, live or freed, that an address lies in or has strayed from; null if there is none.
Allocation* allocation_near(Address address);
/// Null unless the address lies inside a live one.
Allocation* allocation_at(Address address);
bool overlaps_allocation(Address address, std::uint64_t size);
/// Refuses the call, saying what the address is, unless `size` bytes from there lie in a live allocation.
Allocation& require_allocation(Address address, std::uint64_t size, std::string_view role);

/// Before Kernscope touches the host's own memory.
void expose(const Allocation& allocation);

std::uint64_t allocated_bytes();
void report_leaks();
void explain_fault(Address address, AccessKind kind, const CallStack& place);

}  // namespace kernscope::core::exec::cuda
