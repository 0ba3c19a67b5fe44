#include "exec/opencl/image.hpp"

#include <algorithm>

#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"
#include "model/types/image_codes.hpp"

namespace kernscope::core::exec::opencl {
namespace {

cl_image_format codes_of(const ImageFormat& format) {
  return {order_code(format.order), data_type_code(format)};
}

ImageKind kind_of(cl_mem_object_type type, cl_int status) {
  for (const ImageKind kind : {ImageKind::Line, ImageKind::LineBuffer, ImageKind::LineArray, ImageKind::Plane,
                               ImageKind::PlaneArray, ImageKind::Volume}) {
    if (object_code(kind) == type) return kind;
  }
  throw Refusal(status, fmt::format("{:#x} is no type of image", type));
}

ImageFormat format_of(const cl_image_format* codes) {
  require(codes != nullptr, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "the format is null");
  const auto [order, type] = *codes;
  for (const ImageFormat& format : image_formats()) {
    if (order_code(format.order) == order && data_type_code(format) == type) return format;
  }
  require(order >= CL_R && order <= CL_ABGR && type >= CL_SNORM_INT8 && type <= CL_UNORM_INT_101010_2,
          CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "order {:#x} with type {:#x} is no format", order, type);
  throw Refusal(CL_IMAGE_FORMAT_NOT_SUPPORTED,
                fmt::format("Kernscope does not support order {:#x} with type {:#x}", order, type),
                Blame::Warning);
}

Size3 extent_of(const cl_image_desc& description, ImageKind kind) {
  const unsigned axes = sampled_axes(kind);
  Size3 extent{description.image_width, axes > 1 ? description.image_height : 1,
               axes > 2 ? description.image_depth : 1};
  Size3 most{kind == ImageKind::LineBuffer ? kMostPixelsInBuffer : kMostPixelsOnAxis, kMostPixelsOnAxis, 1};
  if (kind == ImageKind::Volume) most.fill(kMostPixelsInDepth);
  if (has_layers(kind)) {
    extent.at(axes) = description.image_array_size;
    most.at(axes) = kMostPixelsInDepth;
  }
  require(volume(extent) != 0 && std::ranges::equal(extent, most, std::less_equal()), CL_INVALID_IMAGE_SIZE,
          "{} pixels are none, or more than the device's {}", format_size(extent, 3), format_size(most, 3));
  return extent;
}

cl_mem create_image(cl_context context, cl_mem_flags flags, const cl_image_format* codes,
                    const cl_image_desc* description, void* host) {
  const auto memory = make_in<Memory>(find<Context>(context));
  require_flags(flags, host);
  const ImageFormat format = format_of(codes);
  require(description != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "the description is null");
  const ImageKind kind = kind_of(description->image_type, CL_INVALID_IMAGE_DESCRIPTOR);
  if (description->num_mip_levels != 0 || description->num_samples != 0)
    refuse_lacking(CL_INVALID_IMAGE_DESCRIPTOR, "mipmaps or several samples");
  const ImageFacts& image = memory->image.emplace(ImageFacts{kind, {format, extent_of(*description, kind)}});
  memory->flags = flags;
  memory->size = volume(image.view.extent) * format.pixel().size();
  if (kind == ImageKind::LineBuffer) {
    const auto buffer = find_in<Memory>(memory->context, description->buffer, CL_INVALID_IMAGE_DESCRIPTOR);
    require(!buffer->image && memory->size <= buffer->size, CL_INVALID_IMAGE_DESCRIPTOR,
            "the pixels need a buffer of at least {} bytes", memory->size);
    memory->place_in(buffer, 0);
    return publish(memory);
  }
  require(description->buffer == nullptr, CL_INVALID_OPERATION,
          "Kernscope supports only 1-D images made from a buffer");
  const Pitches pitches{description->image_row_pitch, description->image_slice_pitch};
  require(host != nullptr || (pitches.row == 0 && pitches.slice == 0), CL_INVALID_IMAGE_DESCRIPTOR,
          "there is a pitch, but no host pointer");
  try {
    memory->host_layout = host_rect(image, image.view.extent, pitches);
  } catch (const Refusal& refusal) {
    throw Refusal(CL_INVALID_IMAGE_DESCRIPTOR, refusal.what());
  }
  if (flags == 0) memory->flags = CL_MEM_READ_WRITE;
  memory->allocate(host, memory->host_layout);
  return publish(memory);
}

cl_mem create_image_with_properties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, const cl_image_format* codes,
                                    const cl_image_desc* description, void* host) {
  return with_properties(properties, [&] { return create_image(context, flags, codes, description, host); });
}

cl_mem create_plane(cl_context context, cl_mem_flags flags, const cl_image_format* codes, size_t width,
                    size_t height, size_t row_pitch, void* host) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE2D, width, height, 1, 1, row_pitch};
  return create_image(context, flags, codes, &description, host);
}

cl_mem create_volume(cl_context context, cl_mem_flags flags, const cl_image_format* codes, size_t width,
                     size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host) {
  const cl_image_desc description{CL_MEM_OBJECT_IMAGE3D, width, height, depth, 1, row_pitch, slice_pitch};
  return create_image(context, flags, codes, &description, host);
}

void list_formats(cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type type, cl_uint room,
                  cl_image_format* codes, cl_uint* count) {
  find<Context>(context);
  kind_of(type, CL_INVALID_VALUE);
  require(codes == nullptr || room != 0, CL_INVALID_VALUE, "there is a list to fill, but its length is 0");
  const std::vector<ImageFormat>& formats = image_formats();
  for (size_t i = 0; codes != nullptr && i < std::min<size_t>(room, formats.size()); ++i)
    codes[i] = codes_of(formats[i]);
  if (count != nullptr) *count = formats.size();
}

Reply image_info(cl_mem id, cl_image_info name) {
  const auto memory = find<Memory>(id);
  const auto& [kind, view] = image_in(*memory);
  const unsigned axes = sampled_axes(kind);
  switch (name) {
    case CL_IMAGE_FORMAT: return Reply::of<cl_image_format>(codes_of(view.format));
    case CL_IMAGE_ELEMENT_SIZE: return Reply::of<size_t>(view.format.pixel().size());
    case CL_IMAGE_ROW_PITCH: return Reply::of<size_t>(pitches_of(*memory).row);
    case CL_IMAGE_SLICE_PITCH: return Reply::of<size_t>(pitches_of(*memory).slice);
    case CL_IMAGE_WIDTH: return Reply::of<size_t>(view.extent[0]);
    case CL_IMAGE_HEIGHT: return Reply::of<size_t>(axes > 1 ? view.extent[1] : 0);
    case CL_IMAGE_DEPTH: return Reply::of<size_t>(axes > 2 ? view.extent[2] : 0);
    case CL_IMAGE_ARRAY_SIZE: return Reply::of<size_t>(has_layers(kind) ? view.extent.at(axes) : 0);
    case CL_IMAGE_BUFFER: return Reply::pointer(id_of(memory->parent));
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES: return Reply::of<cl_uint>(0);
    default: refuse_query(name);
  }
}

}  // namespace

const ImageFacts& image_in(const Memory& memory) {
  if (!memory.image) throw Refusal(CL_INVALID_MEM_OBJECT, "a buffer is given where an image is needed");
  return *memory.image;
}

Rect host_rect(const ImageFacts& image, const Size3& pixels, Pitches pitches) {
  // The layers of a 1-D array are our rows, but the API's slices.
  if (image.kind == ImageKind::LineArray) pitches = {pitches.slice != 0 ? pitches.slice : pitches.row, 0};
  if (pixels[2] == 1) pitches.slice = 0;
  return Rect::at({}, {pixels[0] * image.view.format.pixel().size(), pixels[1], pixels[2]}, pitches.row,
                  pitches.slice);
}

Pitches pitches_of(const Memory& memory) {
  const ImageFacts& image = image_in(memory);
  const Rect rect = memory.is_lent() ? memory.host_layout : host_rect(image, image.view.extent, {});
  if (image.kind == ImageKind::LineArray) return {rect.row_pitch, rect.row_pitch};
  return {rect.row_pitch,
          image.kind == ImageKind::PlaneArray || image.kind == ImageKind::Volume ? rect.slice_pitch : 0};
}

void serve_images(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateImage, create_image);
  KERNSCOPE_SERVE(clCreateImageWithProperties, create_image_with_properties);
  KERNSCOPE_SERVE(clCreateImage2D, create_plane);
  KERNSCOPE_SERVE(clCreateImage3D, create_volume);
  KERNSCOPE_SERVE(clGetSupportedImageFormats, list_formats);
  KERNSCOPE_SERVE(clGetImageInfo, image_info);
}

}  // namespace kernscope::core::exec::opencl
