#pragma once

#include <cstdint>

namespace kernscope::core::emulator {

/// What an Image primitive stands for. After the image, a read has a sampler, if any, and a coordinate; a
/// write has a coordinate and a colour.
enum class ImageCall : std::uint8_t {
  ReadFloats,
  ReadSigned,
  ReadUnsigned,
  WriteFloats,
  WriteSigned,
  WriteUnsigned,
  Width,
  Height,
  Depth,
  Layers,
  Dimensions,
  DataType,
  Order,
};

/// Or-ed with the number of axes in the last operand of calls::bad_pixel.
inline constexpr std::uint64_t kWritesPixel = 4;

constexpr bool reads_pixel(ImageCall call) { return call <= ImageCall::ReadUnsigned; }
constexpr bool writes_pixel(ImageCall call) {
  return call >= ImageCall::WriteFloats && call <= ImageCall::WriteUnsigned;
}

}  // namespace kernscope::core::emulator
