#include "device/opencl/arguments.hpp"

#include <fmt/format.h>

#include "model/plan/bind_arguments.hpp"
#include "model/types/image_codes.hpp"

namespace kernscope::core::device::opencl {
namespace {

constexpr Size3 kOrigin{};

}  // namespace

cl_mem KernelArguments::sub_buffer(cl_mem whole, std::uint64_t offset) {
  const std::uint64_t alignment =
      query<cl_uint>(clGetDeviceInfo, device_.id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
  const auto size = query<std::size_t>(clGetMemObjectInfo, whole, CL_MEM_SIZE);
  if (offset % alignment != 0 || offset >= size) {
    throw InputError(
        fmt::format("buffer offset {} is not supported on {}, which needs a multiple of {} inside the buffer",
                    offset, device_.info.name, alignment));
  }
  const cl_buffer_region region{offset, size - offset};
  return memories_
      .emplace_back(
          create("clCreateSubBuffer", clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region))
      .get();
}

cl_mem KernelArguments::image_of(cl_mem buffer, const ImageView& view, const Parameter& parameter) {
  const ImageKind kind = image_kind(parameter.type_name).value_or(ImageKind::Plane);
  const bool is_copy = kind != ImageKind::LineBuffer;
  const cl_image_format format{order_code(view.format.order), data_type_code(view.format)};
  cl_image_desc description{object_code(kind), view.extent[0], view.extent[1], view.extent[2]};
  if (has_layers(kind)) description.image_array_size = view.extent.at(sampled_axes(kind));
  if (!is_copy) description.buffer = buffer;
  cl_int status = CL_SUCCESS;
  cl_mem image = clCreateImage(context_, 0, &format, &description, nullptr, &status);
  if (status == CL_IMAGE_FORMAT_NOT_SUPPORTED || status == CL_INVALID_IMAGE_SIZE) {
    throw InputError(fmt::format("an {} of {}, in {}, is not supported on {}", parameter.type_name,
                                 format_size(view.extent, 3), view.format.name(), device_.info.name));
  }
  check(status, "clCreateImage");
  memories_.emplace_back(image);
  if (!is_copy) return image;
  check(clEnqueueCopyBufferToImage(queue_, buffer, image, 0, kOrigin.data(), view.extent.data(), 0, nullptr,
                                   nullptr),
        "clEnqueueCopyBufferToImage");
  if (!parameter.points_to_const) written_.push_back({image, buffer, view.extent});
  return image;
}

cl_sampler KernelArguments::sampler_of(const Sampler& settings) {
  return samplers_
      .emplace_back(create("clCreateSampler", clCreateSampler, context_,
                           settings.normalized ? CL_TRUE : CL_FALSE, addressing_code(settings.addressing),
                           settings.linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST))
      .get();
}

void KernelArguments::set(cl_uint index, const Parameter& parameter, const Argument& argument) {
  const auto pass = [&](std::size_t size, const void* value) {
    check(clSetKernelArg(kernel_, index, size, value), "clSetKernelArg");
  };
  if (const auto* local = std::get_if<LocalArgument>(&argument)) {
    pass(local->bytes, nullptr);
  } else if (parameter.kind == ParameterKind::Sampler) {
    cl_sampler sampler = sampler_of(sampler_in(std::get<ValueArgument>(argument)));
    pass(sizeof(cl_sampler), static_cast<const void*>(&sampler));
  } else if (const auto* value = std::get_if<ValueArgument>(&argument)) {
    if (!value->pointers.empty())
      throw InputError("a struct that holds pointers is not supported on OpenCL devices");
    pass(value->bytes.size(), value->bytes.data());
  } else {
    const auto& [buffer, offset, image] = std::get<BufferArgument>(argument);
    cl_mem memory = buffer ? buffer_of_(*buffer) : nullptr;
    if (buffer && offset != 0) memory = sub_buffer(memory, offset);
    if (image) memory = image_of(memory, *image, parameter);
    pass(sizeof(cl_mem), static_cast<const void*>(&memory));
  }
}

void KernelArguments::copy_images_back() const {
  for (const WrittenImage& copy : written_) {
    check(clEnqueueCopyImageToBuffer(queue_, copy.image, copy.buffer, kOrigin.data(), copy.extent.data(), 0,
                                     0, nullptr, nullptr),
          "clEnqueueCopyImageToBuffer");
    check(clFinish(queue_), "clFinish");
  }
}

}  // namespace kernscope::core::device::opencl
