#include "exec/cuda/memory.hpp"

#include "exec/common/host_pages.hpp"
#include "exec/common/race_reports.hpp"
#include "exec/cuda/context.hpp"
#include "exec/cuda/device.hpp"
#include "exec/cuda/streams.hpp"
#include "model/support/round_up.hpp"

namespace kernscope::core::exec::cuda {
namespace {

using Kind = Allocation::Kind;

constexpr std::uint64_t kPitchAlignment = 512;

// NOLINTNEXTLINE(performance-enum-size): programs pass it as an int.
enum class PointerAttribute : int {
  Context = 1,
  MemoryType = 2,
  DevicePointer = 3,
  HostPointer = 4,
  SyncsCopies = 6,
  BufferId = 7,
  IsManaged = 8,
  Device = 9,
  RangeStart = 11,
  RangeSize = 12,
  IsMapped = 13,
};

Allocation& allocate_in_context(Address* address, Kind kind, std::size_t size,
                                bool is_stream_ordered = false) {
  Handle context = current_context().handle;
  give(address, 0);
  require(size != 0, kInvalidValue, "the size is 0");
  Allocation& made = allocate(kind, size, context);
  made.is_stream_ordered = is_stream_ordered;
  if (!is_stream_ordered) count_allocation(*made.tracked);
  *address = made.address;
  return made;
}

/// To other commands, the start and the end of an allocation are writes of all of it.
void record_whole(Command& command, TrackedMemory& memory, std::uint64_t size, std::string_view verb) {
  Access access = Access::of(memory, AccessKind::Write, {0, size});
  access.record.verb = verb;
  access.record.concerns_host = false;
  record_accesses(command, {&access, 1});
}

Allocation& allocation_to_free(Address address, bool as_pinned) {
  if (const Allocation* near = allocation_near(address); near != nullptr && near->is_freed())
    throw Refusal(kInvalidValue, fmt::format("'{}' is freed twice", near->name), Blame::Error,
                  near->history());
  Allocation& allocation = require_allocation(address, 0, "pointer");
  std::string mistake;
  if (allocation.is_variable) mistake = "a variable";
  if (allocation.kind == Kind::Registered) mistake = "registered memory, which is unregistered and not freed";
  if (mistake.empty() && allocation.is_pinned() != as_pinned)
    mistake = as_pinned ? "not pinned host memory" : "pinned host memory, which has a call of its own";
  if (mistake.empty() && address != allocation.address)
    mistake = fmt::format("freed by a pointer {} bytes past its start", address - allocation.address);
  if (!mistake.empty())
    throw Refusal(kInvalidValue, fmt::format("'{}' is {}", allocation.name, mistake), Blame::Error,
                  allocation.history());
  return allocation;
}

/// The driver first waits for the device, unless the memory is from a stream's pool.
void free_now(Address address, bool as_pinned) {
  if (address == 0) return;
  if (!allocation_to_free(address, as_pinned).is_stream_ordered) drain_if_current();
  Allocation& allocation = allocation_to_free(address, as_pinned);
  if (!allocation.tracked->records.empty()) {
    submit(Origin::here({}), {},
           [&](Command& command) { record_whole(command, *allocation.tracked, allocation.size, "frees"); });
  }
  release(allocation);
}

// Asking is how a program learns what a pointer is.
const Allocation& asked_about(Address address, int status) {
  const Allocation* allocation = allocation_at(address);
  if (allocation == nullptr) throw Refusal(status, "", Blame::None);
  return *allocation;
}

const Allocation& pinned_at(Address host) {
  const Allocation& allocation = asked_about(host, kInvalidValue);
  require(allocation.kind != Kind::Device, kInvalidValue, "'{}' is not in host memory", allocation.name);
  return allocation;
}

/// Zeros describe memory that is not ours.
void describe_pointer(void* result, PointerAttribute which, const Allocation* allocation, Address address) {
  const auto give_number = [&]<class T>(T value) {
    give(static_cast<T*>(result), allocation != nullptr ? value : T{});
  };
  const Allocation known = allocation != nullptr ? *allocation : Allocation{.life = {}};
  switch (which) {
    case PointerAttribute::Context:
      give_number(known.is_variable ? current_context().handle : known.owner);
      break;
    case PointerAttribute::MemoryType: give_number(known.is_pinned() ? 1U : 2U); break;
    case PointerAttribute::DevicePointer: give_number(address); break;
    case PointerAttribute::HostPointer: give_number(known.kind != Kind::Device ? address : 0); break;
    case PointerAttribute::BufferId: give_number(known.buffer); break;
    case PointerAttribute::IsManaged: give_number(known.kind == Kind::Managed ? 1U : 0U); break;
    case PointerAttribute::SyncsCopies:
    case PointerAttribute::Device: give_number(0); break;
    case PointerAttribute::IsMapped: give_number(1); break;
    case PointerAttribute::RangeStart: give_number(known.address); break;
    case PointerAttribute::RangeSize: give_number(known.size); break;
    default: refuse_feature(fmt::format("pointer attribute {}", static_cast<int>(which)));
  }
}

}  // namespace

void allocate_device(Address* address, std::size_t size) { allocate_in_context(address, Kind::Device, size); }

void allocate_pitched(Address* address, std::size_t* pitch, std::size_t width, std::size_t height) {
  give(pitch, round_up(width, kPitchAlignment));
  std::size_t size = 0;
  allocate_device(address, __builtin_mul_overflow(*pitch, height, &size) ? SIZE_MAX : size);
}

void allocate_managed(Address* address, std::size_t size, unsigned flags) {
  require(flags == 1 || flags == 2, kInvalidValue, "the flags must attach it either globally or to the host");
  allocate_in_context(address, Kind::Managed, size);
}

void allocate_pinned(Address* address, std::size_t size, unsigned flags) {
  require_flags(flags, 7);
  give(address, 0);
  if (size != 0) allocate_in_context(address, Kind::Pinned, size).flags = flags;
}

void allocate_on_stream(Address* address, std::size_t size, Handle stream) {
  const Queue queue(stream);
  give(address, 0);
  if (size == 0) return;
  queue.submit([memory = allocate_in_context(address, Kind::Device, size, true).tracked,
                size](Command& command) { record_whole(command, *memory, size, "allocates"); });
}

void register_host(Address address, std::size_t size, unsigned flags) {
  require_flags(flags, 15);
  require(size != 0 && is_mapped(address) && is_mapped(address + size - 1), kInvalidValue,
          "the range is empty, or not in the host's memory");
  require(!overlaps_allocation(address, size), kAlreadyRegistered, "part of the range is already pinned");
  allocate(Kind::Registered, size, current_context().handle, address).flags = flags;
}

void free_device(Address address) { free_now(address, false); }
void free_pinned(Address address) { free_now(address, true); }

void free_on_stream(Address address, Handle stream) {
  const Queue queue(stream);
  if (address == 0) return;
  Allocation& allocation = allocation_to_free(address, false);
  if (allocation.kind != Kind::Device) {
    free_device(address);
    return;
  }
  const auto freed = std::make_shared<Allocation>(allocation);
  mark_freed(allocation);
  queue.submit([freed](Command& command) {
    record_whole(command, *freed->tracked, freed->size, "frees");
    free_buffer(*freed);
    if (Allocation* entry = allocation_near(freed->address)) entry->tracked = nullptr;
  });
}

void unregister_host(Address address) {
  if (allocation_at(address) != nullptr) drain_if_current();
  Allocation* allocation = allocation_at(address);
  require(allocation != nullptr && allocation->kind == Kind::Registered && allocation->address == address,
          kNotRegistered, "no registered memory starts at the pointer");
  release(*allocation);
}

void get_memory_info(std::size_t* free, std::size_t* total) {
  current_context();
  give_if_asked(free, total_memory() - std::min(allocated_bytes(), total_memory()));
  give_if_asked(total, total_memory());
}

void get_device_pointer(Address* device, Address host, unsigned flags) {
  require_flags(flags, 0);
  pinned_at(host);
  give(device, host);
}

void get_pinned_flags(unsigned* flags, Address host) { give(flags, pinned_at(host).flags); }

void advise(Address address, std::size_t size) {
  const Allocation& allocation = require_allocation(address, size, "range");
  require(allocation.kind == Kind::Managed, kInvalidValue, "'{}' is not managed memory", allocation.name);
}

void attach_to_stream(Handle stream, Address address, std::size_t size, unsigned flags) {
  const Queue queue(stream);
  advise(address, size);
  require(size == 0 || size == allocation_near(address)->size, kInvalidValue,
          "only a whole allocation can be attached");
  require(std::has_single_bit(flags) && flags <= 4, kInvalidValue, "the flags must name one attachment");
  queue.add_point();
}

void prefetch(Address address, std::size_t size, Handle stream) {
  advise(address, size);
  Queue(stream).add_point();
}

void prefetch_to_location(Address address, std::size_t size, std::uint64_t /*location*/, unsigned /*flags*/,
                          Handle stream) {
  prefetch(address, size, stream);
}

KERNSCOPE_DRIVER(cuMemAlloc_v2, allocate_device)
KERNSCOPE_DRIVER(cuMemAllocPitch_v2, [](Address* address, std::size_t* pitch, std::size_t width,
                                        std::size_t height, unsigned element) {
  require(element == 4 || element == 8 || element == 16, kInvalidValue,
          "the element size is {}, not 4, 8 or 16", element);
  allocate_pitched(address, pitch, width, height);
})
KERNSCOPE_DRIVER(cuMemAllocManaged, allocate_managed)
KERNSCOPE_DRIVER(cuMemAllocHost_v2,
                 [](Address* address, std::size_t size) { allocate_pinned(address, size, 0); })
KERNSCOPE_DRIVER(cuMemHostAlloc, allocate_pinned)
KERNSCOPE_DRIVER(cuMemAllocAsync, allocate_on_stream)
KERNSCOPE_DRIVER(cuMemHostRegister_v2, register_host)
KERNSCOPE_DRIVER(cuMemFree_v2, free_device)
KERNSCOPE_DRIVER(cuMemFreeHost, free_pinned)
KERNSCOPE_DRIVER(cuMemFreeAsync, free_on_stream)
KERNSCOPE_DRIVER(cuMemHostUnregister, unregister_host)
KERNSCOPE_DRIVER(cuMemGetInfo_v2, get_memory_info)
KERNSCOPE_DRIVER(cuMemHostGetDevicePointer_v2, get_device_pointer)
KERNSCOPE_DRIVER(cuMemHostGetFlags, get_pinned_flags)
KERNSCOPE_DRIVER(cuMemAdvise, advise)
KERNSCOPE_DRIVER(cuMemAdvise_v2, advise)
KERNSCOPE_DRIVER(cuMemPrefetchAsync, [](Address address, std::size_t size, int /*device*/, Handle stream) {
  prefetch(address, size, stream);
})
KERNSCOPE_DRIVER(cuMemPrefetchAsync_v2, prefetch_to_location)
KERNSCOPE_DRIVER(cuStreamAttachMemAsync, attach_to_stream)
KERNSCOPE_DRIVER(cuMemGetAddressRange_v2, [](Address* start, std::size_t* size, Address address) {
  const Allocation& allocation = asked_about(address, kNotFound);
  give_if_asked(start, allocation.address);
  give_if_asked(size, allocation.size);
})
KERNSCOPE_DRIVER(cuPointerGetAttribute, [](void* result, PointerAttribute which, Address address) {
  describe_pointer(result, which, &asked_about(address, kInvalidValue), address);
})
KERNSCOPE_DRIVER(cuPointerGetAttributes, [](unsigned count, const PointerAttribute* which, void** results,
                                            Address address) {
  require(count == 0 || (which != nullptr && results != nullptr), kInvalidValue, "a list is null");
  for (unsigned i = 0; i < count; ++i)
    describe_pointer(results[i], which[i], allocation_at(address), address);
})

}  // namespace kernscope::core::exec::cuda
