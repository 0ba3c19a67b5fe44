#include "exec/cuda/copies.hpp"

#include "exec/common/host_pages.hpp"
#include "exec/common/session.hpp"
#include "exec/cuda/allocations.hpp"
#include "exec/cuda/padding.hpp"
#include "exec/cuda/streams.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::exec::cuda {
namespace {

/// The driver sends so many bytes along with the command itself.
constexpr std::uint64_t kSmallUpload = 64 << 10;

Side moved(Side side, const Extent& position) {
  side.address += (position.depth * side.rows + position.height) * side.pitch + position.width;
  return side;
}

void for_each_row(const Extent& extent, const std::function<void(const Extent&)>& visit) {
  for (std::uint64_t z = 0; z < extent.depth; ++z) {
    for (std::uint64_t y = 0; y < extent.height; ++y) visit({0, y, z});
  }
}

/// A side whose bounds have been checked.
class Rows {
 public:
  Rows(const Side& side, const Extent& extent, std::string_view role) : side_(side) {
    if (side.home == Home::Array) refuse_feature("CUDA arrays");
    require(side.home >= Home::Host && side.home <= Home::Either, kInvalidValue,
            "the {}'s memory type is not known", role);
    const std::uint64_t size = span_of(extent, role);
    if (side.home != Home::Device && side.address != 0 && allocation_near(side.address) == nullptr) {
      require(is_mapped(side.address) && is_mapped(side.address + size - 1), kInvalidValue,
              "the {} does not lie in the host's memory", role);
      return;
    }
    allocation = std::make_shared<Allocation>(require_allocation(side.address, size, role));
    if (side.home == Home::Host && allocation->kind == Allocation::Kind::Device) {
      throw Refusal(kInvalidValue,
                    fmt::format("the {} is in device memory, where host memory is needed", role),
                    Blame::Error, allocation->history());
    }
  }

  [[nodiscard]] bool is_on_device() const {
    return allocation && allocation->kind == Allocation::Kind::Device;
  }
  [[nodiscard]] bool is_pageable() const { return !allocation; }
  [[nodiscard]] bool is_on_host() const { return !allocation || allocation->is_pinned(); }
  /// In the allocation.
  [[nodiscard]] std::uint64_t offset(const Extent& position) const {
    return moved(side_, position).address - allocation->address;
  }
  [[nodiscard]] std::byte* bytes(const Extent& position) const {
    if (!allocation) return host_pointer(moved(side_, position).address);
    return session().host().contents(allocation->buffer).data() + offset(position);
  }
  void mark_written(const Extent& position, std::uint64_t size) const {
    if (allocation) session().host().mark_written(allocation->buffer, offset(position), size);
  }

  /// Takes a copy of a pageable source, which the program may change once the call has returned.
  void stage(const Extent& extent) {
    staged_ = std::make_shared<Bytes>();
    for_each_row(extent, [&](const Extent& row) {
      staged_->insert(staged_->end(), bytes(row), bytes(row) + extent.width);
    });
    side_ = {Home::Host, address_of(staged_->data()), extent.width, extent.height};
  }

  /// Before the bytes are used. Pageable ones are the caller's, and so no command's.
  void begin_access(AccessKind kind, const Extent& extent, std::vector<Access>& accesses) const {
    if (!allocation) return;
    expose(*allocation);
    OffsetSet rows;
    for_each_row(extent, [&](const Extent& row) { rows.append(offset(row), extent.width); });
    accesses.push_back(Access::of(*allocation->tracked, kind, std::move(rows)));
  }

  std::shared_ptr<const Allocation> allocation;  ///< A copy, since the command may run later.

 private:
  [[nodiscard]] std::uint64_t span_of(const Extent& extent, std::string_view role) const {
    require((extent.height == 1 && extent.depth == 1) || side_.pitch >= extent.width, kInvalidValue,
            "rows of {} bytes are wider than the {}'s pitch of {}", extent.width, role, side_.pitch);
    require(extent.depth == 1 || side_.rows >= extent.height, kInvalidValue,
            "slices of {} rows are higher than the {}'s, of {}", extent.height, role, side_.rows);
    std::uint64_t size = 0;
    const bool overflows = __builtin_mul_overflow(extent.depth - 1, side_.rows, &size) ||
                           __builtin_add_overflow(size, extent.height - 1, &size) ||
                           __builtin_mul_overflow(size, side_.pitch, &size) ||
                           __builtin_add_overflow(size, extent.width, &size) || size > INT64_MAX;
    require(!overflows, kInvalidValue, "the size is beyond any memory");
    return size;
  }

  Side side_;
  std::shared_ptr<Bytes> staged_;
};

bool is_empty(const Extent& extent) { return extent.width == 0 || extent.height == 0 || extent.depth == 0; }

void warn_of_unwritten(const Rows& source, const Extent& extent, const CallStack& caller) {
  const std::span<const std::byte> bits = session().emulator().written_bits(source.allocation->buffer);
  if (bits.empty()) return;
  const std::uint64_t widest_store = session().host().widest_store(source.allocation->buffer);
  std::uint64_t count = 0;
  std::uint64_t first = 0;
  for_each_row(extent, [&](const Extent& position) {
    const auto row = bits.subspan(source.offset(position), extent.width);
    if (has_only_padding(row, widest_store)) return;
    if (count == 0) first = source.offset(position) + (std::ranges::find(row, std::byte{0}) - row.begin());
    count += std::ranges::count(row, std::byte{0});
  });
  if (count == 0) return;
  session().report(
      {.kind = FindingKind::Uninitialized,
       .severity = Severity::Warning,
       .message = fmt::format("copies {} of '{}' to the host, the first at offset {}",
                              counted(count, "never-written byte"), source.allocation->name, first),
       .where = caller.place(),
       .related = source.allocation->history()});
}

/// The rows of each side ascend, so one pass over both finds any two that meet.
bool overlap(const Side& to, const Side& from, const Extent& extent) {
  const auto start = [&](const Side& side, std::uint64_t row) {
    return moved(side, {0, row % extent.height, row / extent.height}).address;
  };
  const std::uint64_t rows = extent.height * extent.depth;
  for (std::uint64_t i = 0, j = 0; i < rows && j < rows;) {
    if (std::max(start(to, i), start(from, j)) - std::min(start(to, i), start(from, j)) < extent.width)
      return true;
    ++(start(to, i) < start(from, j) ? i : j);
  }
  return false;
}

/// A GPU returns success, and copies the bytes in any order. Onto themselves, that does no harm.
void report_overlap(const Side& to, const Side& from, const Allocation& allocation) {
  const bool is_in_place = to.address == from.address && to.pitch == from.pitch && to.rows == from.rows;
  session().report({.kind = FindingKind::ApiMisuse,
                    .severity = is_in_place ? Severity::Warning : Severity::Error,
                    .message = fmt::format("the source and the destination of this copy {} in '{}'",
                                           is_in_place ? "are the same bytes" : "overlap", allocation.name),
                    .where = CallStack::here().place(),
                    .related = allocation.history()});
}

void copy_rows(Command& command, const Rows& target, const Rows& source, const Extent& extent,
               bool is_plain_upload) {
  std::vector<Access> accesses;
  source.begin_access(AccessKind::Read, extent, accesses);
  target.begin_access(AccessKind::Write, extent, accesses);
  if (is_plain_upload)
    accesses.back().record.is_small_upload = accesses.back().record.bytes.count() <= kSmallUpload;
  const bool leaves_device = source.is_on_device() && !target.is_on_device();
  if (leaves_device) warn_of_unwritten(source, extent, command.origin.caller);
  for_each_row(extent, [&](const Extent& row) {
    if (source.allocation && target.allocation && !leaves_device) {
      session().emulator().copy({target.allocation->buffer, target.offset(row), source.allocation->buffer,
                                 source.offset(row), extent.width});
    } else {
      std::memmove(target.bytes(row), source.bytes(row), extent.width);
      target.mark_written(row, extent.width);
    }
  });
  record_accesses(command, accesses);
}

/// Whether the call returns only once the copy is complete, by NVIDIA's "API synchronization behavior".
bool is_awaited(const Rows& target, const Rows& source, bool is_asynchronous) {
  if (target.is_pageable() || (target.is_on_host() && source.is_on_host())) return true;
  return !is_asynchronous && !(target.is_on_device() && (source.is_on_device() || source.is_pageable()));
}

/// One side of CUDA_MEMCPY2D.
struct PlaneSide {
  std::size_t x, y;
  Home home;
  Address host, device;
  Handle array;
  std::size_t pitch;

  [[nodiscard]] Side side(const Extent& extent) const {
    return part_of({home, home == Home::Host ? host : device, pitch}, {x, y, 0}, extent);
  }
};

struct VolumeSide {
  std::size_t x, y, z, level;
  Home home;
  Address host, device;
  Handle array, reserved;
  std::size_t pitch, rows;

  [[nodiscard]] Side side(const Extent& extent) const {
    return part_of({home, home == Home::Host ? host : device, pitch, rows}, {x, y, z}, extent);
  }
};

struct PlaneCopy {
  PlaneSide from, to;
  std::size_t width, height;

  [[nodiscard]] Extent extent() const { return {width, height}; }
};

struct VolumeCopy {
  VolumeSide from, to;
  Extent size;

  [[nodiscard]] Extent extent() const { return size; }
};

// With a Handle for `Stream`, these are the asynchronous calls.
template <class Request, class... Stream>
void copy_described(const Request* request, Stream... stream) {
  require(request != nullptr, kInvalidValue, "the description of the copy is null");
  const Extent extent = request->extent();
  copy(request->to.side(extent), request->from.side(extent), extent, stream...);
}

template <Home kTo, Home kFrom, class... Stream>
void copy_bytes(Address to, Address from, std::size_t size, Stream... stream) {
  copy({kTo, to}, {kFrom, from}, {size}, stream...);
}

template <class T, class... Stream>
void fill_plane(Address to, std::size_t pitch, T value, std::size_t count, std::size_t height,
                Stream... stream) {
  require(count <= SIZE_MAX / sizeof(T), kInvalidValue, "the size is beyond any memory");
  fill({Home::Device, to, pitch}, value, sizeof(T), {count * sizeof(T), height}, stream...);
}

template <class T, class... Stream>
void fill_row(Address to, T value, std::size_t count, Stream... stream) {
  fill_plane(to, 0, value, count, 1, stream...);
}

}  // namespace

Side part_of(const Side& whole, const Extent& position, const Extent& extent) {
  const auto fits = [&](std::uint64_t start, std::uint64_t count, std::uint64_t room) {
    return is_empty(extent) || start == 0 || room == 0 || (start <= room && count <= room - start);
  };
  require(fits(position.width, extent.width, whole.pitch), kInvalidValue,
          "{} bytes from byte {} of a row do not fit in a pitch of {}", extent.width, position.width,
          whole.pitch);
  require(fits(position.height, extent.height, whole.rows), kInvalidValue,
          "{} rows from row {} do not fit in a slice of {}", extent.height, position.height, whole.rows);
  return moved(whole, position);
}

void copy(const Side& to, const Side& from, const Extent& extent, std::optional<Handle> stream) {
  const Queue queue(stream.value_or(nullptr));
  if (is_empty(extent)) return;
  Rows source(from, extent, "source");
  const Rows target(to, extent, "destination");
  if (source.allocation && target.allocation && source.allocation->buffer == target.allocation->buffer &&
      overlap(to, from, extent))
    report_overlap(to, from, *source.allocation);
  const bool waits = is_awaited(target, source, stream.has_value());
  // The plain call waits for the stream first, and then only until the bytes are on their way.
  const bool is_plain_upload = source.is_pageable() && !waits && !stream;
  if (is_plain_upload) queue.synchronise();
  if (source.is_pageable() && !waits && !queue.end().is_reached()) source.stage(extent);
  queue.submit([=](Command& command) { copy_rows(command, target, source, extent, is_plain_upload); }, waits);
}

void fill(const Side& to, std::uint32_t value, unsigned element, const Extent& extent,
          std::optional<Handle> stream) {
  const Queue queue(stream.value_or(nullptr));
  if (is_empty(extent)) return;
  require((to.address | to.pitch) % element == 0, kInvalidValue, "the destination is not aligned to {} bytes",
          element);
  const Rows target(to, extent, "destination");
  queue.submit(
      [=](Command& command) {
        std::vector<Access> accesses;
        target.begin_access(AccessKind::Write, extent, accesses);
        for_each_row(extent, [&](const Extent& row) {
          std::byte* bytes = target.bytes(row);
          std::memcpy(bytes, &value, element);
          for (std::uint64_t done = element; done < extent.width; done *= 2)
            std::memcpy(bytes + done, bytes, std::min(done, extent.width - done));
          target.mark_written(row, extent.width);
        });
        record_accesses(command, accesses);
      },
      !stream && !target.is_on_device());
}

KERNSCOPE_DRIVER(cuMemcpy, copy_bytes<Home::Either, Home::Either>)
KERNSCOPE_DRIVER(cuMemcpyHtoD_v2, copy_bytes<Home::Device, Home::Host>)
KERNSCOPE_DRIVER(cuMemcpyDtoH_v2, copy_bytes<Home::Host, Home::Device>)
KERNSCOPE_DRIVER(cuMemcpyDtoD_v2, copy_bytes<Home::Device, Home::Device>)
KERNSCOPE_DRIVER(cuMemcpy2D_v2, copy_described<PlaneCopy>)
KERNSCOPE_DRIVER(cuMemcpy2DUnaligned_v2, copy_described<PlaneCopy>)
KERNSCOPE_DRIVER(cuMemcpy3D_v2, copy_described<VolumeCopy>)
KERNSCOPE_DRIVER(cuMemcpyAsync, copy_bytes<Home::Either, Home::Either, Handle>)
KERNSCOPE_DRIVER(cuMemcpyHtoDAsync_v2, copy_bytes<Home::Device, Home::Host, Handle>)
KERNSCOPE_DRIVER(cuMemcpyDtoHAsync_v2, copy_bytes<Home::Host, Home::Device, Handle>)
KERNSCOPE_DRIVER(cuMemcpyDtoDAsync_v2, copy_bytes<Home::Device, Home::Device, Handle>)
KERNSCOPE_DRIVER(cuMemcpy2DAsync_v2, copy_described<PlaneCopy, Handle>)
KERNSCOPE_DRIVER(cuMemcpy3DAsync_v2, copy_described<VolumeCopy, Handle>)
KERNSCOPE_DRIVER(cuMemsetD8_v2, fill_row<std::uint8_t>)
KERNSCOPE_DRIVER(cuMemsetD16_v2, fill_row<std::uint16_t>)
KERNSCOPE_DRIVER(cuMemsetD32_v2, fill_row<std::uint32_t>)
KERNSCOPE_DRIVER(cuMemsetD2D8_v2, fill_plane<std::uint8_t>)
KERNSCOPE_DRIVER(cuMemsetD2D16_v2, fill_plane<std::uint16_t>)
KERNSCOPE_DRIVER(cuMemsetD2D32_v2, fill_plane<std::uint32_t>)
KERNSCOPE_DRIVER(cuMemsetD8Async, fill_row<std::uint8_t, Handle>)
KERNSCOPE_DRIVER(cuMemsetD16Async, fill_row<std::uint16_t, Handle>)
KERNSCOPE_DRIVER(cuMemsetD32Async, fill_row<std::uint32_t, Handle>)
KERNSCOPE_DRIVER(cuMemsetD2D8Async, fill_plane<std::uint8_t, Handle>)
KERNSCOPE_DRIVER(cuMemsetD2D16Async, fill_plane<std::uint16_t, Handle>)
KERNSCOPE_DRIVER(cuMemsetD2D32Async, fill_plane<std::uint32_t, Handle>)

}  // namespace kernscope::core::exec::cuda
