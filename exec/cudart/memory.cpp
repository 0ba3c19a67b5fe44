#include "exec/cuda/memory.hpp"

#include "exec/cuda/context.hpp"
#include "exec/cuda/copies.hpp"
#include "exec/cudart/api.hpp"
#include "exec/cudart/registry.hpp"

namespace kernscope::core::exec::cuda {
namespace {

/// cudaMemcpyKind.
// NOLINTNEXTLINE(performance-enum-size): programs pass it as an int.
enum class Direction : int { HostToHost, HostToDevice, DeviceToHost, DeviceToDevice, Default };

struct PitchedPointer {
  Address address;
  std::size_t pitch, width, rows;
};

/// cudaMemcpy3DParms.
struct VolumeCopy {
  struct End {
    Handle array;
    Extent position;
    PitchedPointer pointer;

    [[nodiscard]] Side side(const Extent& extent) const {
      return part_of(
          {array != nullptr ? Home::Array : Home::Either, pointer.address, pointer.pitch, pointer.rows},
          position, extent);
    }
  };
  End from, to;
  Extent extent;
  Direction direction;
};

struct PointerAttributes {
  int type = 0;
  int device = -2;
  Address on_device = 0;
  Address on_host = 0;
  std::array<std::int64_t, 8> reserved{};
};

/// The runtime, unlike the driver, gives a null pointer for no bytes.
template <auto kAllocate, class... Flags>
void allocate_unless_empty(Address* address, std::size_t size, Flags... flags) {
  give(address, 0);
  if (size != 0) kAllocate(address, size, flags...);
}

void allocate_rows(Address* address, std::size_t* pitch, std::size_t width, std::size_t rows) {
  give(address, 0);
  give(pitch, 0);
  if (width != 0 && rows != 0) allocate_pitched(address, pitch, width, rows);
}

void allocate_volume(PitchedPointer* pointer, Extent extent) {
  give(pointer, {0, 0, extent.width, extent.height});
  std::size_t rows = 0;
  if (__builtin_mul_overflow(extent.height, extent.depth, &rows)) rows = SIZE_MAX;
  allocate_rows(&pointer->address, &pointer->pitch, extent.width, rows);
}

void describe_pointer(PointerAttributes* attributes, Address address) {
  give(attributes, {.on_host = address});
  const Allocation* allocation = allocation_at(address);
  if (allocation == nullptr) return;
  const bool is_on_device = allocation->kind == Allocation::Kind::Device;
  *attributes = {is_on_device ? 2 : 3, 0, address, is_on_device ? 0 : address};
  if (allocation->is_pinned()) attributes->type = 1;
}

// A GPU's runtime does not hold a host-to-host copy to its word.
void copy_towards(Direction direction, Side to, Side from, const Extent& extent,
                  std::optional<Handle> stream = {}) {
  require(direction >= Direction::HostToHost && direction <= Direction::Default, kInvalidDirection,
          "direction {} is not known", static_cast<int>(direction));
  require((extent.height == 1 && extent.depth == 1) || extent.width <= std::min(to.pitch, from.pitch),
          kInvalidPitch, "rows of {} bytes are wider than a pitch of {}", extent.width,
          std::min(to.pitch, from.pitch));
  if (to.home == Home::Either &&
      (direction == Direction::HostToDevice || direction == Direction::DeviceToDevice))
    to.home = Home::Device;
  if (from.home == Home::Either &&
      (direction == Direction::DeviceToHost || direction == Direction::DeviceToDevice))
    from.home = Home::Device;
  copy(to, from, extent, stream);
}

// With a Handle for `Stream`, these are the asynchronous calls.
template <class... Stream>
void copy_plane(Address to, std::size_t to_pitch, Address from, std::size_t from_pitch, std::size_t width,
                std::size_t height, Direction direction, Stream... stream) {
  copy_towards(direction, {Home::Either, to, to_pitch}, {Home::Either, from, from_pitch}, {width, height},
               stream...);
}

template <class... Stream>
void copy_bytes(Address to, Address from, std::size_t size, Direction direction, Stream... stream) {
  copy_plane(to, 0, from, 0, size, 1, direction, stream...);
}

template <class... Stream>
void copy_volume(const VolumeCopy* request, Stream... stream) {
  require(request != nullptr, kInvalidValue, "the description of the copy is null");
  const Extent& extent = request->extent;
  copy_towards(request->direction, request->to.side(extent), request->from.side(extent), extent, stream...);
}

Address place_in(const void* symbol, std::size_t offset, Direction direction, Direction wrong) {
  const Allocation& variable = variable_for(symbol);
  require(direction != Direction::HostToHost && direction != wrong, kInvalidDirection,
          "the direction puts '{}' on the host", variable.name);
  require(offset <= variable.size, kInvalidValue, "offset {} is beyond '{}', which has {} bytes", offset,
          variable.name, variable.size);
  return variable.address + offset;
}

template <class... Stream>
void copy_to_symbol(const void* symbol, Address from, std::size_t size, std::size_t offset,
                    Direction direction, Stream... stream) {
  copy_bytes(place_in(symbol, offset, direction, Direction::DeviceToHost), from, size, direction, stream...);
}

template <class... Stream>
void copy_from_symbol(Address to, const void* symbol, std::size_t size, std::size_t offset,
                      Direction direction, Stream... stream) {
  copy_bytes(to, place_in(symbol, offset, direction, Direction::HostToDevice), size, direction, stream...);
}

template <class... Stream>
void set_volume(PitchedPointer to, int value, Extent extent, Stream... stream) {
  fill({Home::Device, to.address, to.pitch, to.rows}, value, 1, extent, stream...);
}

template <class... Stream>
void set_plane(Address to, std::size_t pitch, int value, std::size_t width, std::size_t height,
               Stream... stream) {
  set_volume({to, pitch}, value, {width, height}, stream...);
}

template <class... Stream>
void set_bytes(Address to, int value, std::size_t size, Stream... stream) {
  set_volume({to}, value, {size}, stream...);
}

}  // namespace

KERNSCOPE_RUNTIME(cudaMalloc, allocate_unless_empty<allocate_device>)
KERNSCOPE_RUNTIME(cudaMallocManaged, allocate_unless_empty<allocate_managed, unsigned>)
KERNSCOPE_RUNTIME(cudaMallocPitch, allocate_rows)
KERNSCOPE_RUNTIME(cudaMalloc3D, allocate_volume)
KERNSCOPE_RUNTIME(cudaMallocHost,
                  [](Address* address, std::size_t size) { allocate_pinned(address, size, 0); })
KERNSCOPE_RUNTIME(cudaHostAlloc, allocate_pinned)
KERNSCOPE_RUNTIME(cudaMallocAsync, allocate_on_stream)
KERNSCOPE_RUNTIME(cudaHostRegister, register_host)
// Programs use it to wait for the device too, and to learn of a fault.
KERNSCOPE_RUNTIME(cudaFree, [](Address address) {
  current_context();
  free_device(address);
})
KERNSCOPE_RUNTIME(cudaFreeHost, free_pinned)
KERNSCOPE_RUNTIME(cudaFreeAsync, free_on_stream)
KERNSCOPE_RUNTIME(cudaHostUnregister, unregister_host)
KERNSCOPE_RUNTIME(cudaMemGetInfo, get_memory_info)
KERNSCOPE_RUNTIME(cudaHostGetDevicePointer, get_device_pointer)
KERNSCOPE_RUNTIME(cudaHostGetFlags, get_pinned_flags)
KERNSCOPE_RUNTIME(cudaMemAdvise, advise)
KERNSCOPE_RUNTIME(cudaMemPrefetchAsync, prefetch_to_location)
KERNSCOPE_RUNTIME(cudaStreamAttachMemAsync, attach_to_stream)
KERNSCOPE_RUNTIME(cudaPointerGetAttributes, describe_pointer)
KERNSCOPE_RUNTIME(cudaGetSymbolAddress,
                  [](Address* address, const void* symbol) { give(address, variable_for(symbol).address); })
KERNSCOPE_RUNTIME(cudaGetSymbolSize,
                  [](std::size_t* size, const void* symbol) { give(size, variable_for(symbol).size); })
KERNSCOPE_RUNTIME(cudaMemcpy, copy_bytes<>)
KERNSCOPE_RUNTIME(cudaMemcpy2D, copy_plane<>)
KERNSCOPE_RUNTIME(cudaMemcpy3D, copy_volume<>)
KERNSCOPE_RUNTIME(cudaMemcpyToSymbol, copy_to_symbol<>)
KERNSCOPE_RUNTIME(cudaMemcpyFromSymbol, copy_from_symbol<>)
KERNSCOPE_RUNTIME(cudaMemset, set_bytes<>)
KERNSCOPE_RUNTIME(cudaMemset2D, set_plane<>)
KERNSCOPE_RUNTIME(cudaMemset3D, set_volume<>)
KERNSCOPE_RUNTIME(cudaMemcpyAsync, copy_bytes<Handle>)
KERNSCOPE_RUNTIME(cudaMemcpy2DAsync, copy_plane<Handle>)
KERNSCOPE_RUNTIME(cudaMemcpy3DAsync, copy_volume<Handle>)
KERNSCOPE_RUNTIME(cudaMemcpyToSymbolAsync, copy_to_symbol<Handle>)
KERNSCOPE_RUNTIME(cudaMemcpyFromSymbolAsync, copy_from_symbol<Handle>)
KERNSCOPE_RUNTIME(cudaMemsetAsync, set_bytes<Handle>)
KERNSCOPE_RUNTIME(cudaMemset2DAsync, set_plane<Handle>)
KERNSCOPE_RUNTIME(cudaMemset3DAsync, set_volume<Handle>)

}  // namespace kernscope::core::exec::cuda
