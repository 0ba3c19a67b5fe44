#include "model/types/image.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

constexpr auto kTypeNames = std::to_array<std::string_view>(
    {"image1d_t", "image1d_buffer_t", "image1d_array_t", "image2d_t", "image2d_array_t", "image3d_t"});

constexpr auto kAddressingNames =
    std::to_array<std::string_view>({"none", "clamp-to-edge", "clamp", "repeat", "mirrored-repeat"});

constexpr std::uint32_t kNearestBit = 0x10;
constexpr std::uint32_t kLinearBit = 0x20;

unsigned axes_of(ImageKind kind) { return sampled_axes(kind) + (has_layers(kind) ? 1 : 0); }

ChannelOrder usual_order(std::uint64_t channels) {
  if (channels == 1) return ChannelOrder::R;
  if (channels == 2) return ChannelOrder::Rg;
  if (channels == 4) return ChannelOrder::Rgba;
  throw InputError(fmt::format("an image has 1, 2 or 4 channels, not {}", channels));
}

}  // namespace

std::optional<ImageKind> image_kind(std::string_view type_name) {
  const auto* found = std::ranges::find(kTypeNames, type_name);
  if (found == kTypeNames.end()) return std::nullopt;
  return static_cast<ImageKind>(found - kTypeNames.begin());
}

unsigned sampled_axes(ImageKind kind) {
  if (kind == ImageKind::Volume) return 3;
  return kind == ImageKind::Plane || kind == ImageKind::PlaneArray ? 2 : 1;
}

bool has_layers(ImageKind kind) { return kind == ImageKind::LineArray || kind == ImageKind::PlaneArray; }

const std::vector<std::string>& channel_order_names() {
  static const std::vector<std::string> names{"r",    "a",    "rg",        "ra",       "rgba",
                                              "bgra", "argb", "intensity", "luminance"};
  return names;
}

std::string_view channels_of(ChannelOrder order) {
  const std::string_view name = channel_order_names().at(static_cast<std::size_t>(order));
  return order >= ChannelOrder::Intensity ? name.substr(0, 1) : name;
}

ElementType ImageFormat::pixel() const { return {scalar, static_cast<unsigned>(channels_of(order).size())}; }

std::string ImageFormat::objection() const {
  if (size_of(scalar) == 8 || scalar == Scalar::BF16)
    return fmt::format("an image cannot hold {}", name_of(scalar));
  if (normalized && (is_float(scalar) || size_of(scalar) > 2))
    return fmt::format("only integers of 8 and 16 bits can be normalized, not {}", name_of(scalar));
  if ((order == ChannelOrder::Bgra || order == ChannelOrder::Argb) && size_of(scalar) != 1)
    return fmt::format("the order {} is only for channels of 8 bits", channels_of(order));
  if (order >= ChannelOrder::Intensity && !gives_floats())
    return "intensity and luminance are only for floats and normalized integers";
  return "";
}

std::string ImageFormat::name() const {
  return fmt::format("{} of {}{}", channel_order_names().at(static_cast<std::size_t>(order)),
                     normalized ? "normalized " : "", name_of(scalar));
}

ImageView view_as_image(const ArrayType& type, ImageKind kind, const ImageChoices& choices) {
  Shape shape = type.shape;
  std::uint64_t channels = type.element.width;
  if (channels == 1 && shape.size() == axes_of(kind) + 1) {
    channels = shape.back();
    shape.pop_back();
  }
  if (shape.size() != axes_of(kind)) {
    throw InputError(fmt::format("an {} needs a buffer of rank {}, but this one has the shape [{}]",
                                 kTypeNames.at(static_cast<std::size_t>(kind)), axes_of(kind),
                                 fmt::join(type.shape, ", ")));
  }
  ImageView view{{choices.order.value_or(usual_order(channels)), type.element.scalar, choices.normalized}};
  if (view.format.pixel().width != channels) {
    throw InputError(fmt::format("this order has {}, but the buffer has {}",
                                 counted(view.format.pixel().width, "channel"), channels));
  }
  if (const std::string objection = view.format.objection(); !objection.empty()) throw InputError(objection);
  std::ranges::reverse_copy(shape, view.extent.begin());
  return view;
}

ArrayType array_type_of(const ImageView& view, ImageKind kind) {
  return {view.format.pixel(), Shape(view.extent.rend() - axes_of(kind), view.extent.rend())};
}

std::uint32_t Sampler::bits() const {
  return (normalized ? 1U : 0U) | static_cast<std::uint32_t>(addressing) << 1 |
         (linear ? kLinearBit : kNearestBit);
}

Sampler Sampler::from_bits(std::uint32_t bits) {
  const auto mode =
      static_cast<Addressing>(std::min<std::size_t>(bits >> 1 & 7, kAddressingNames.size() - 1));
  return {(bits & 1) != 0, mode, (bits & kLinearBit) != 0};
}

std::vector<std::string> Sampler::words() const {
  return {normalized ? "normalized" : "unnormalized",
          std::string(kAddressingNames.at(static_cast<std::size_t>(addressing))),
          linear ? "linear" : "nearest"};
}

Sampler Sampler::from_words(const std::vector<std::string>& words) {
  Sampler sampler;
  for (const std::string& word : words) {
    if (const auto* mode = std::ranges::find(kAddressingNames, word); mode != kAddressingNames.end()) {
      sampler.addressing = static_cast<Addressing>(mode - kAddressingNames.begin());
    } else if (word == "normalized" || word == "unnormalized") {
      sampler.normalized = word == "normalized";
    } else if (word == "linear" || word == "nearest") {
      sampler.linear = word == "linear";
    } else {
      std::vector<std::string> valid{"normalized", "unnormalized", "nearest", "linear"};
      valid.insert(valid.end(), kAddressingNames.begin(), kAddressingNames.end());
      throw InputError(unknown_name("sampler setting", word, valid));
    }
  }
  const std::vector<std::string> chosen = sampler.words();
  for (const std::string& word : words) {
    if (std::ranges::count(chosen, word) == 0)
      throw InputError(fmt::format("'{}' conflicts with a later setting of this sampler", word));
  }
  return sampler;
}

}  // namespace kernscope::core
