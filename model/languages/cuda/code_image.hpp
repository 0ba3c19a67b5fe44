#pragma once

#include <optional>
#include <string>
#include <string_view>

// What a program hands to the driver as a module: PTX, a cubin, or a fatbin of several of both.
namespace kernscope::core::cuda {

/// The driver is given no size, so this trusts the image's own header. It sees through nvcc's wrapper.
std::string_view image_at(const void* start);

/// The PTX that suits a device of this architecture best, or nothing if there is only machine code. A cubin
/// that was built with -lineinfo has its PTX. Throws InputError if the image is damaged or of no known kind.
std::optional<std::string> ptx_in(std::string_view image, unsigned architecture);

}  // namespace kernscope::core::cuda
