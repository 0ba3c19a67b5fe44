#include <algorithm>
#include <cmath>

#include "exec/opencl/dispatch.hpp"
#include "exec/opencl/image.hpp"
#include "exec/opencl/transfer.hpp"
#include "model/types/number.hpp"

namespace kernscope::core::exec::opencl {
namespace {

Region pixels_of(const Command& command, cl_mem id, const size_t* origin, const size_t* region) {
  const auto memory = command.find<Memory>(id);
  const ImageView& view = image_in(*memory).view;
  const Size3 first = triple(origin, "origin");
  const Size3 count = triple(region, "region");
  for (size_t axis = 0; axis < first.size(); ++axis) {
    require(count[axis] <= view.extent[axis] && first[axis] <= view.extent[axis] - count[axis],
            CL_INVALID_VALUE, "{} pixels from ({}, {}, {}) do not fit in the image, which has {}",
            format_size(count, 3), first[0], first[1], first[2], format_size(view.extent, 3));
  }
  const size_t pixel = view.format.pixel().size();
  const size_t row = view.extent[0] * pixel;
  return {memory, Rect::at({first[0] * pixel, first[1], first[2]}, {count[0] * pixel, count[1], count[2]},
                           row, row * view.extent[1])};
}

/// A constant `Host` is written to the image.
template <cl_command_type kType, class Host>
void move_pixels(const Command& command, cl_mem image, cl_bool is_blocking, const size_t* origin,
                 const size_t* region, size_t row_pitch, size_t slice_pitch, Host* host) {
  const Region inside = pixels_of(command, image, origin, region);
  transfer(command, kType, is_blocking, inside, host,
           host_rect(image_in(*inside.memory), triple(region, "region"), {row_pitch, slice_pitch}));
}

void copy(const Command& command, cl_mem from, cl_mem to, const size_t* source, const size_t* target,
          const size_t* region) {
  const Region read = pixels_of(command, from, source, region);
  const Region written = pixels_of(command, to, target, region);
  const ImageFormat& given = image_in(*read.memory).view.format;
  const ImageFormat& needed = image_in(*written.memory).view.format;
  require(given == needed, CL_IMAGE_FORMAT_MISMATCH, "the source has {}, and the destination {}",
          given.name(), needed.name());
  enqueue_copy(command, CL_COMMAND_COPY_IMAGE, read, written);
}

Region packed_like(const Region& pixels, const Command& command, cl_mem buffer, size_t offset) {
  return {find_buffer(command, buffer), Rect::at({offset, 0, 0}, pixels.rect.extent, 0, 0)};
}

void copy_to_buffer(const Command& command, cl_mem image, cl_mem buffer, const size_t* origin,
                    const size_t* region, size_t offset) {
  const Region pixels = pixels_of(command, image, origin, region);
  enqueue_copy(command, CL_COMMAND_COPY_IMAGE_TO_BUFFER, pixels,
               packed_like(pixels, command, buffer, offset));
}

void copy_from_buffer(const Command& command, cl_mem buffer, cl_mem image, size_t offset,
                      const size_t* origin, const size_t* region) {
  const Region pixels = pixels_of(command, image, origin, region);
  enqueue_copy(command, CL_COMMAND_COPY_BUFFER_TO_IMAGE, packed_like(pixels, command, buffer, offset),
               pixels);
}

/// As write_image converts it.
void store_channel(const ImageFormat& format, const std::byte* component, std::byte* to) {
  const bool is_signed = is_signed_integer(format.scalar);
  const Scalar given_integer = is_signed ? Scalar::I32 : Scalar::U32;
  double value = to_double(load_number(format.gives_floats() ? Scalar::F32 : given_integer, component));
  if (is_float(format.scalar)) {
    store_float(format.scalar, value, to);
    return;
  }
  const double most = std::ldexp(1, static_cast<int>(8 * size_of(format.scalar)) - (is_signed ? 1 : 0)) - 1;
  if (format.normalized) value = std::isnan(value) ? 0 : std::nearbyint(static_cast<float>(value * most));
  store_integer(format.scalar, static_cast<Integer>(std::clamp(value, is_signed ? -most - 1 : 0, most)), to);
}

void fill_image(const Command& command, cl_mem image, const void* colour, const size_t* origin,
                const size_t* region) {
  const Region pixels = pixels_of(command, image, origin, region);
  require(colour != nullptr, CL_INVALID_VALUE, "the colour is null");
  const ImageFormat& format = image_in(*pixels.memory).view.format;
  Bytes pixel(format.pixel().size());
  std::byte* to = pixel.data();
  for (const char channel : channels_of(format.order)) {
    const size_t component = channel == 'i' || channel == 'l' ? 0 : std::string_view("rgba").find(channel);
    store_channel(format, static_cast<const std::byte*>(colour) + component * sizeof(float), to);
    to += size_of(format.scalar);
  }
  enqueue_fill(command, CL_COMMAND_FILL_IMAGE, pixels, std::move(pixel));
}

void* map_image(const Command& command, cl_mem image, cl_bool is_blocking, cl_map_flags flags,
                const size_t* origin, const size_t* region, size_t* row_pitch, size_t* slice_pitch) {
  const Region pixels = pixels_of(command, image, origin, region);
  const Pitches pitches = pitches_of(*pixels.memory);
  require(row_pitch != nullptr && (slice_pitch != nullptr || pitches.slice == 0), CL_INVALID_VALUE,
          "the place for a pitch is null");
  *row_pitch = pitches.row;
  if (slice_pitch != nullptr) *slice_pitch = pitches.slice;
  return enqueue_map(command, CL_COMMAND_MAP_IMAGE, is_blocking, pixels, flags);
}

}  // namespace

void serve_image_commands(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clEnqueueReadImage, (kEnqueue<move_pixels<CL_COMMAND_READ_IMAGE, void>>));
  KERNSCOPE_SERVE(clEnqueueWriteImage, (kEnqueue<move_pixels<CL_COMMAND_WRITE_IMAGE, const void>>));
  KERNSCOPE_SERVE(clEnqueueCopyImage, kEnqueue<copy>);
  KERNSCOPE_SERVE(clEnqueueCopyImageToBuffer, kEnqueue<copy_to_buffer>);
  KERNSCOPE_SERVE(clEnqueueCopyBufferToImage, kEnqueue<copy_from_buffer>);
  KERNSCOPE_SERVE(clEnqueueFillImage, kEnqueue<fill_image>);
  KERNSCOPE_SERVE(clEnqueueMapImage, kEnqueue<map_image>);
}

}  // namespace kernscope::core::exec::opencl
