#pragma once

#include "exec/opencl/memory.hpp"

namespace kernscope::core::exec::opencl {

/// Refuses a buffer.
const ImageFacts& image_in(const Memory& memory);

struct Pitches {
  std::uint64_t row = 0;
  std::uint64_t slice = 0;
};

/// Where a program keeps so many pixels, given the pitches of a call.
Rect host_rect(const ImageFacts& image, const Size3& pixels, Pitches pitches);
/// Those that a map of the image has.
Pitches pitches_of(const Memory& memory);

}  // namespace kernscope::core::exec::opencl
