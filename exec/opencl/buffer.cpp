#include <bit>

#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"
#include "exec/opencl/transfer.hpp"

namespace kernscope::core::exec::opencl {
namespace {

cl_mem create_buffer(cl_context context, cl_mem_flags flags, size_t size, void* host) {
  const auto buffer = make_in<Memory>(find<Context>(context));
  require_flags(flags, host);
  require(size != 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  buffer->flags = flags != 0 ? flags : CL_MEM_READ_WRITE;
  buffer->size = size;
  buffer->allocate(host, Rect::range(0, size));
  return publish(buffer);
}

cl_mem create_buffer_with_properties(cl_context context, const cl_mem_properties* properties,
                                     cl_mem_flags flags, size_t size, void* host) {
  return with_properties(properties, [&] { return create_buffer(context, flags, size, host); });
}

cl_mem create_part(cl_mem id, cl_mem_flags flags, cl_buffer_create_type type, const void* description) {
  const auto whole = find<Memory>(id);
  require(!whole->parent && !whole->image, CL_INVALID_MEM_OBJECT,
          "a sub-buffer or an image has no sub-buffers");
  require(type == CL_BUFFER_CREATE_TYPE_REGION, CL_INVALID_VALUE, "{:#x} is no kind of sub-buffer", type);
  require(description != nullptr, CL_INVALID_VALUE, "the region is null");
  const auto [origin, size] = *static_cast<const cl_buffer_region*>(description);
  require(size != 0, CL_INVALID_BUFFER_SIZE, "the size is 0");
  Rect::range(origin, size).require_within(whole->size, "the buffer");
  require(origin % kBaseAlignment == 0, CL_MISALIGNED_SUB_BUFFER_OFFSET,
          "origin {} is not a multiple of the device's alignment, {} bytes", origin, kBaseAlignment);
  const auto part = make_in<Memory>(whole->context);
  part->flags = flags;
  part->size = size;
  part->place_in(whole, origin);
  return publish(part);
}

/// A constant `Host` is written to the buffer.
template <cl_command_type kType, class Host>
void move_range(const Command& command, cl_mem buffer, cl_bool is_blocking, size_t offset, size_t size,
                Host* host) {
  transfer(command, kType, is_blocking, {find_buffer(command, buffer), Rect::range(offset, size)}, host,
           Rect::range(0, size));
}

Rect rectangle(const size_t* origin, const size_t* region, size_t row_pitch, size_t slice_pitch) {
  const Rect rect = Rect::at(triple(origin, "origin"), triple(region, "region"), row_pitch, slice_pitch);
  require(rect.slice_pitch % rect.row_pitch == 0 || rect.extent[2] == 1, CL_INVALID_VALUE,
          "the slice pitch, {}, is not a multiple of the row pitch, {}", rect.slice_pitch, rect.row_pitch);
  return rect;
}

template <cl_command_type kType, class Host>
void move_rectangle(const Command& command, cl_mem buffer, cl_bool is_blocking, const size_t* origin,
                    const size_t* host_origin, const size_t* region, size_t row_pitch, size_t slice_pitch,
                    size_t host_row_pitch, size_t host_slice_pitch, Host* host) {
  const Region inside{find_buffer(command, buffer), rectangle(origin, region, row_pitch, slice_pitch)};
  transfer(command, kType, is_blocking, inside, host,
           rectangle(host_origin, region, host_row_pitch, host_slice_pitch));
}

void copy_range(const Command& command, cl_mem from, cl_mem to, size_t source, size_t target, size_t size) {
  enqueue_copy(command, CL_COMMAND_COPY_BUFFER, {find_buffer(command, from), Rect::range(source, size)},
               {find_buffer(command, to), Rect::range(target, size)});
}

void copy_rectangle(const Command& command, cl_mem from, cl_mem to, const size_t* source,
                    const size_t* target, const size_t* region, size_t source_row_pitch,
                    size_t source_slice_pitch, size_t target_row_pitch, size_t target_slice_pitch) {
  const Region read{find_buffer(command, from),
                    rectangle(source, region, source_row_pitch, source_slice_pitch)};
  const Region written{find_buffer(command, to),
                       rectangle(target, region, target_row_pitch, target_slice_pitch)};
  require(from != to || read.rect.row_pitch == written.rect.row_pitch ||
              read.rect.slice_pitch == written.rect.slice_pitch,
          CL_INVALID_VALUE, "within one buffer, the row pitches or the slice pitches must be the same");
  enqueue_copy(command, CL_COMMAND_COPY_BUFFER_RECT, read, written);
}

void fill_buffer(const Command& command, cl_mem buffer, const void* pattern, size_t pattern_size,
                 size_t offset, size_t size) {
  const Region region{find_buffer(command, buffer), Rect::range(offset, size)};
  require(pattern != nullptr, CL_INVALID_VALUE, "the pattern is null");
  require(std::has_single_bit(pattern_size) && pattern_size <= sizeof(cl_long16), CL_INVALID_VALUE,
          "the pattern's size, {}, is not a power of two up to 128", pattern_size);
  require(offset % pattern_size == 0 && size % pattern_size == 0, CL_INVALID_VALUE,
          "offset {} and size {} are not both multiples of the pattern's size, {}", offset, size,
          pattern_size);
  const auto* bytes = static_cast<const std::byte*>(pattern);
  enqueue_fill(command, CL_COMMAND_FILL_BUFFER, region, {bytes, bytes + pattern_size});
}

void* map_buffer(const Command& command, cl_mem buffer, cl_bool is_blocking, cl_map_flags flags,
                 size_t offset, size_t size) {
  const Region region{find_buffer(command, buffer), Rect::range(offset, size)};
  require(size != 0, CL_INVALID_VALUE, "the size is 0");
  return enqueue_map(command, CL_COMMAND_MAP_BUFFER, is_blocking, region, flags);
}

}  // namespace

void serve_buffers(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateBuffer, create_buffer);
  KERNSCOPE_SERVE(clCreateBufferWithProperties, create_buffer_with_properties);
  KERNSCOPE_SERVE(clCreateSubBuffer, create_part);
  KERNSCOPE_SERVE(clEnqueueReadBuffer, (kEnqueue<move_range<CL_COMMAND_READ_BUFFER, void>>));
  KERNSCOPE_SERVE(clEnqueueWriteBuffer, (kEnqueue<move_range<CL_COMMAND_WRITE_BUFFER, const void>>));
  KERNSCOPE_SERVE(clEnqueueReadBufferRect, (kEnqueue<move_rectangle<CL_COMMAND_READ_BUFFER_RECT, void>>));
  KERNSCOPE_SERVE(clEnqueueWriteBufferRect,
                  (kEnqueue<move_rectangle<CL_COMMAND_WRITE_BUFFER_RECT, const void>>));
  KERNSCOPE_SERVE(clEnqueueCopyBuffer, kEnqueue<copy_range>);
  KERNSCOPE_SERVE(clEnqueueCopyBufferRect, kEnqueue<copy_rectangle>);
  KERNSCOPE_SERVE(clEnqueueFillBuffer, kEnqueue<fill_buffer>);
  KERNSCOPE_SERVE(clEnqueueMapBuffer, kEnqueue<map_buffer>);
}

}  // namespace kernscope::core::exec::opencl
