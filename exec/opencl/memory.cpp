#include "exec/opencl/memory.hpp"

#include <algorithm>
#include <bit>
#include <cstring>

#include "exec/common/host_area.hpp"
#include "exec/common/session.hpp"
#include "exec/opencl/device.hpp"

namespace kernscope::core::exec::opencl {
namespace {

constexpr cl_mem_flags kKernelAccess = CL_MEM_READ_WRITE | CL_MEM_READ_ONLY | CL_MEM_WRITE_ONLY;
constexpr cl_mem_flags kHostAccess = CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_NO_ACCESS;
constexpr cl_mem_flags kHostMemory = CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_ALLOC_HOST_PTR;

void expose(std::span<const std::byte> bytes) {
  HostArea::foreign()->expose(address_of(bytes.data()), bytes.size());
}

OffsetSet offsets_in(const Rect& rect, std::uint64_t start) {
  OffsetSet offsets;
  for (std::uint64_t row = 0; row < rect.rows(); ++row)
    offsets.append(start + rect.start_of(row), rect.extent[0]);
  return offsets;
}

Access access_to_addresses(AccessKind kind, OffsetSet bytes) {
  if (!bytes.empty()) HostArea::foreign()->expose(bytes.first(), bytes.end() - bytes.first());
  return Access::of(host_memory(), kind, std::move(bytes));
}

/// For a call that reads the host's memory itself.
void check_read(const void* host, const Rect& layout, const CallStack& place) {
  for (std::uint64_t row = 0; row < layout.rows(); ++row) {
    const HostAccessed read{address_of(host) + layout.start_of(row), layout.extent[0], AccessKind::Read,
                            place};
    if (HostArea::foreign()->find_conflict(read).second != nullptr) HostArea::foreign()->accuse(read);
  }
}

}  // namespace

Access access_to_host(AccessKind kind, const void* host, const Rect& layout) {
  return access_to_addresses(kind, offsets_in(layout, address_of(host)));
}

Access Memory::access_to_mapping(const Rect& rect) {
  const HostLayout layout =
      root().is_lent() ? root().tracked.on_host : HostLayout{address_of(root().bytes(0, 0).data())};
  return access_to_addresses(AccessKind::Write, layout.addresses_at(offsets_in(rect, offset_in_root())));
}

Access Memory::access_to(AccessKind kind, const Rect& rect) {
  return Access::of(root().tracked, kind, offsets_in(rect, offset_in_root()));
}

Memory::~Memory() {
  // Transfers may have used it through a mapping.
  if (storage && !parent)
    HostArea::foreign()->forget(address_of(session().host().contents(*storage).data()), size);
  if (storage) session().emulator().release(*storage);
  if (parent)
    parent->root().mappings.remove_if([this](const Mapping& mapping) { return mapping.through == this; });
}

BufferAccess Memory::access() const {
  if ((flags & CL_MEM_READ_ONLY) != 0) return BufferAccess::ReadOnly;
  return (flags & CL_MEM_WRITE_ONLY) != 0 ? BufferAccess::WriteOnly : BufferAccess::ReadWrite;
}

BufferHandle Memory::own_storage() {
  if (!storage) {
    const ArrayType type = image ? array_type_of(image->view, image->kind) : ArrayType{{}, {size}};
    storage = session().emulator().create_buffer({"buffer", type, access()});
  }
  return *storage;
}

void Memory::allocate(void* host, const Rect& layout) {
  require(size <= device_limits().buffer_bytes, image ? CL_INVALID_IMAGE_SIZE : CL_INVALID_BUFFER_SIZE,
          "it would have {} bytes, but the device allows {}", size, device_limits().buffer_bytes);
  own_storage();
  tracked.array.name = image ? "image" : "buffer";
  tracked.made = CallStack::here();
  if (host == nullptr) return;
  // Lent memory is not read until a command uses it.
  if ((flags & CL_MEM_COPY_HOST_PTR) != 0) check_read(host, layout, *tracked.made);
  host_layout = layout;
  tracked.on_host = {address_of(host)};
  if (layout.start_of(layout.rows() - 1) + layout.extent[0] != size)
    tracked.on_host = {address_of(host), layout.extent[0], layout.extent[1], layout.row_pitch,
                       layout.slice_pitch};
  exchange_with_host(0, size, true);
  session().host().mark_written(own_storage(), 0, size);
  if ((flags & CL_MEM_USE_HOST_PTR) != 0) {
    tracked.area = HostArea::foreign();
  } else {
    tracked.on_host = {};
  }
}

void Memory::place_in(std::shared_ptr<Memory> whole, std::uint64_t start) {
  require((flags & kHostMemory) == 0, CL_INVALID_VALUE,
          "its memory is the buffer's, so it takes no host pointer flag");
  require_flags(flags, nullptr);
  for (const cl_mem_flags group : {kKernelAccess, kHostAccess, kHostMemory}) {
    const cl_mem_flags inherited = whole->flags & group;
    if ((flags & group) == 0) flags |= inherited;
    const cl_mem_flags own = flags & group;
    require(
        own == inherited || inherited == 0 || inherited == CL_MEM_READ_WRITE || own == CL_MEM_HOST_NO_ACCESS,
        CL_INVALID_VALUE, "its flags allow an access that the buffer's forbid");
  }
  parent = std::move(whole);
  offset = start;
}

std::byte* Memory::host_address(std::uint64_t at) const {
  if (parent) return parent->host_address(offset + at);
  return std::bit_cast<std::byte*>(is_lent() ? tracked.on_host.address_at(at) : 0);
}

std::span<std::byte> Memory::bytes(std::uint64_t at, std::uint64_t count) {
  const auto part = session().host().contents(root().own_storage()).subspan(offset_in_root() + at, count);
  expose(part);
  return part;
}

void Memory::exchange_with_host(std::uint64_t at, std::uint64_t count, bool is_inward) {
  if (parent) {
    parent->exchange_with_host(offset + at, count, is_inward);
    return;
  }
  if (!is_lent()) return;
  const std::uint64_t row = host_layout.extent[0];
  for (const std::uint64_t end = at + count; at < end;) {
    const std::span<std::byte> piece = bytes(at, std::min(end - at, row - at % row));
    std::byte* lent = host_address(at);
    expose({lent, piece.size()});
    std::memcpy(is_inward ? piece.data() : lent, is_inward ? lent : piece.data(), piece.size());
    at += piece.size();
  }
}

std::span<std::byte> Memory::fresh_bytes(std::uint64_t at, std::uint64_t count) {
  exchange_with_host(at, count, true);
  return bytes(at, count);
}

void Memory::publish_bytes(std::uint64_t at, std::uint64_t count) { exchange_with_host(at, count, false); }

void Memory::mark_written(std::uint64_t at, std::uint64_t count) {
  session().host().mark_written(root().own_storage(), offset_in_root() + at, count);
  publish_bytes(at, count);
}

BufferHandle Memory::lend_to_kernel() {
  fresh_bytes(0, size);
  if (parent) session().emulator().copy({own_storage(), 0, root().own_storage(), offset_in_root(), size});
  return own_storage();
}

void Memory::take_back_changed() {
  if (access() == BufferAccess::ReadOnly) return;
  if (parent) session().emulator().copy({root().own_storage(), offset_in_root(), own_storage(), 0, size});
  publish_bytes(0, size);
}

void copy_bytes(Memory& from, std::uint64_t source, Memory& to, std::uint64_t target, std::uint64_t count) {
  from.fresh_bytes(source, count);
  to.open(target, count);
  session().emulator().copy({to.root().own_storage(), to.offset_in_root() + target, from.root().own_storage(),
                             from.offset_in_root() + source, count});
  to.publish_bytes(target, count);
}

void require_flags(cl_mem_flags flags, const void* host) {
  require((flags & ~(kKernelAccess | kHostAccess | kHostMemory)) == 0, CL_INVALID_VALUE,
          "{:#x} has flags that are not supported", flags);
  require(std::popcount(flags & kKernelAccess) <= 1 && std::popcount(flags & kHostAccess) <= 1,
          CL_INVALID_VALUE, "the flags {:#x} name two kinds of access that exclude each other", flags);
  require((flags & CL_MEM_USE_HOST_PTR) == 0 || (flags & kHostMemory) == CL_MEM_USE_HOST_PTR,
          CL_INVALID_VALUE, "CL_MEM_USE_HOST_PTR excludes CL_MEM_COPY_HOST_PTR and CL_MEM_ALLOC_HOST_PTR");
  const bool needs_host = (flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR)) != 0;
  require(!needs_host || host != nullptr, CL_INVALID_HOST_PTR,
          "the flags call for a host pointer, but it is null");
  require(needs_host || host == nullptr, CL_INVALID_HOST_PTR,
          "a host pointer needs CL_MEM_USE_HOST_PTR or CL_MEM_COPY_HOST_PTR");
}

cl_mem with_properties(const cl_mem_properties* properties, const std::function<cl_mem()>& create) {
  const auto list = property_list(properties, CL_INVALID_PROPERTY);
  if (list.size() > 1)
    throw Refusal(CL_INVALID_PROPERTY, fmt::format("property {:#x} is not supported", list[0]));
  cl_mem memory = create();
  find<Memory>(memory)->properties = list;
  return memory;
}

}  // namespace kernscope::core::exec::opencl
