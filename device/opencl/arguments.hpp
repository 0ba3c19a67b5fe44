#pragma once

#include <functional>
#include <vector>

#include "device/opencl/devices.hpp"

namespace kernscope::core::device::opencl {

/// Sets a kernel's arguments, and owns the sub-buffers, images and samplers that one launch needs.
class KernelArguments {
 public:
  using BufferFinder = std::function<cl_mem(BufferHandle)>;

  KernelArguments(const Device& device, cl_context context, cl_command_queue queue, cl_kernel kernel,
                  BufferFinder buffer_of)
      : device_(device),
        context_(context),
        queue_(queue),
        kernel_(kernel),
        buffer_of_(std::move(buffer_of)) {}

  /// The argument has been checked against the parameter.
  void set(cl_uint index, const Parameter& parameter, const Argument& argument);
  /// An image is a copy of its buffer, which gets the pixels back after the launch.
  void copy_images_back() const;

 private:
  struct WrittenImage {
    cl_mem image;
    cl_mem buffer;
    Size3 extent;
  };

  cl_mem sub_buffer(cl_mem whole, std::uint64_t offset);
  cl_mem image_of(cl_mem buffer, const ImageView& view, const Parameter& parameter);
  cl_sampler sampler_of(const Sampler& settings);

  const Device& device_;
  cl_context context_;
  cl_command_queue queue_;
  cl_kernel kernel_;
  BufferFinder buffer_of_;
  std::vector<Memory> memories_;
  std::vector<Owned<cl_sampler, clReleaseSampler>> samplers_;
  std::vector<WrittenImage> written_;
};

}  // namespace kernscope::core::device::opencl
