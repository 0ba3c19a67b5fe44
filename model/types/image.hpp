#pragma once

#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/types/array.hpp"
#include "model/types/geometry.hpp"

// An OpenCL image is a buffer of tightly packed pixels, seen through a format and an extent.
namespace kernscope::core {

enum class ImageKind : std::uint8_t { Line, LineBuffer, LineArray, Plane, PlaneArray, Volume };

/// From a parameter's type, such as "image2d_t".
std::optional<ImageKind> image_kind(std::string_view type_name);
/// The axes along which a sampler works. An array's layers come on the next.
unsigned sampled_axes(ImageKind kind);
bool has_layers(ImageKind kind);

enum class ChannelOrder : std::uint8_t { R, A, Rg, Ra, Rgba, Bgra, Argb, Intensity, Luminance };

/// In the order of the enumeration: "r", "bgra" and so on.
const std::vector<std::string>& channel_order_names();
/// What each stored channel holds: "bgra", or "i" and "l" for intensity and luminance.
std::string_view channels_of(ChannelOrder order);

struct ImageFormat {
  ChannelOrder order = ChannelOrder::Rgba;
  Scalar scalar = Scalar::F32;
  bool normalized = false;  ///< Integers that stand for 0 to 1, or for -1 to 1.

  [[nodiscard]] ElementType pixel() const;
  [[nodiscard]] bool gives_floats() const { return normalized || is_float(scalar); }
  /// Why OpenCL has no such format; empty if it has.
  [[nodiscard]] std::string objection() const;
  /// Such as "rgba of normalized uchar".
  [[nodiscard]] std::string name() const;

  auto operator<=>(const ImageFormat&) const = default;
};

struct ImageView {
  ImageFormat format;
  Size3 extent{1, 1, 1};  ///< x first.
};

/// What a launch file may say about an image, beyond its buffer's type and shape.
struct ImageChoices {
  std::optional<ChannelOrder> order;
  bool normalized = false;

  bool operator==(const ImageChoices&) const = default;
};

/// Throws InputError if the array cannot be such an image.
ImageView view_as_image(const ArrayType& type, ImageKind kind, const ImageChoices& choices);
ArrayType array_type_of(const ImageView& view, ImageKind kind);

enum class Addressing : std::uint8_t { None, ClampToEdge, Clamp, Repeat, MirroredRepeat };

struct Sampler {
  bool normalized = false;
  Addressing addressing = Addressing::None;
  bool linear = false;

  /// Clang's CLK_ constants, or-ed together. A sampler is passed as these four bytes.
  [[nodiscard]] std::uint32_t bits() const;
  static Sampler from_bits(std::uint32_t bits);
  /// Such as {"normalized", "repeat", "linear"}.
  [[nodiscard]] std::vector<std::string> words() const;
  /// Throws InputError for an unknown word, or for two that conflict.
  static Sampler from_words(const std::vector<std::string>& words);

  auto operator<=>(const Sampler&) const = default;
};

}  // namespace kernscope::core
