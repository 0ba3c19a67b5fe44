#pragma once

#include <cstdint>
#include <vector>

#include "model/types/image.hpp"

// The numbers by which OpenCL's API and its C language know images and samplers.
namespace kernscope::core {

std::uint32_t order_code(ChannelOrder order);
/// The format is one of `image_formats`.
std::uint32_t data_type_code(const ImageFormat& format);
std::uint32_t object_code(ImageKind kind);
std::uint32_t addressing_code(Addressing addressing);

/// All that Kernscope has.
const std::vector<ImageFormat>& image_formats();

}  // namespace kernscope::core
