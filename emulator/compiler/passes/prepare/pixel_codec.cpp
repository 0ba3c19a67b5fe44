#include "emulator/compiler/passes/prepare/pixel_codec.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::string_view kColourComponents = "rgba";

unsigned channel_bits(const ImageFormat& format) { return 8 * size_of(format.scalar); }

/// The stored value that stands for 1.
llvm::Value* scale_of(Builder& builder, const ImageFormat& format) {
  return single(builder, static_cast<double>(llvm::maxUIntN(channel_bits(format) -
                                                            (is_signed_integer(format.scalar) ? 1 : 0))));
}

llvm::Value* decode_channel(Builder& builder, const ImageFormat& format, llvm::Value* stored) {
  if (is_float(format.scalar)) return builder.CreateFPExt(stored, builder.getFloatTy());
  llvm::Value* whole = builder.CreateIntCast(stored, builder.getInt32Ty(), is_signed_integer(format.scalar));
  if (!format.normalized) return whole;
  llvm::Value* ratio =
      builder.CreateFDiv(builder.CreateSIToFP(whole, builder.getFloatTy()), scale_of(builder, format));
  return builder.CreateMaxNum(ratio, single(builder, -1));
}

llvm::Value* encode_channel(Builder& builder, const ImageFormat& format, llvm::Value* value) {
  llvm::Type* stored = pixel_type(builder, format)->getScalarType();
  if (is_float(format.scalar)) return builder.CreateFPTrunc(value, stored);
  const bool is_signed = is_signed_integer(format.scalar);
  if (format.normalized) {
    llvm::Value* rounded = builder.CreateUnaryIntrinsic(llvm::Intrinsic::rint,
                                                        builder.CreateFMul(value, scale_of(builder, format)));
    return builder.CreateIntrinsic(
        stored, is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat, {rounded});
  }
  const auto limit = [&](llvm::Intrinsic::ID operation, std::int64_t bound) {
    value =
        builder.CreateBinaryIntrinsic(operation, value, builder.getInt32(static_cast<std::uint32_t>(bound)));
  };
  if (is_signed) {
    limit(llvm::Intrinsic::smin, llvm::maxIntN(channel_bits(format)));
    limit(llvm::Intrinsic::smax, llvm::minIntN(channel_bits(format)));
  } else {
    limit(llvm::Intrinsic::umin, static_cast<std::int64_t>(llvm::maxUIntN(channel_bits(format))));
  }
  return builder.CreateTrunc(value, stored);
}

/// The components of a colour that a stored channel gives.
std::string_view components_of_channel(const char& channel) {
  if (channel == 'i') return kColourComponents;
  return channel == 'l' ? kColourComponents.substr(0, 3) : std::string_view(&channel, 1);
}

}  // namespace

llvm::Type* pixel_type(Builder& builder, const ImageFormat& format) {
  llvm::Type* channel = builder.getIntNTy(channel_bits(format));
  if (is_float(format.scalar))
    channel = format.scalar == Scalar::F16 ? builder.getHalfTy() : builder.getFloatTy();
  const unsigned channels = format.pixel().width;
  return channels == 1 ? channel : llvm::FixedVectorType::get(channel, channels);
}

llvm::Type* colour_type(Builder& builder, const ImageFormat& format) {
  return llvm::FixedVectorType::get(format.gives_floats() ? builder.getFloatTy() : builder.getInt32Ty(), 4);
}

llvm::Value* decode_pixel(Builder& builder, const ImageFormat& format, llvm::Value* pixel) {
  llvm::Value* colour =
      builder.CreateInsertElement(llvm::Constant::getNullValue(colour_type(builder, format)),
                                  format.gives_floats() ? single(builder, 1) : builder.getInt32(1), 3);
  const std::string_view channels = channels_of(format.order);
  for (std::size_t index = 0; index < channels.size(); ++index) {
    llvm::Value* value = decode_channel(
        builder, format, channels.size() == 1 ? pixel : builder.CreateExtractElement(pixel, index));
    for (const char component : components_of_channel(channels[index]))
      colour = builder.CreateInsertElement(colour, value, kColourComponents.find(component));
  }
  return colour;
}

llvm::Value* encode_pixel(Builder& builder, const ImageFormat& format, llvm::Value* colour) {
  llvm::Value* pixel = llvm::Constant::getNullValue(pixel_type(builder, format));
  const std::string_view channels = channels_of(format.order);
  for (std::size_t index = 0; index < channels.size(); ++index) {
    const std::size_t component = kColourComponents.find(components_of_channel(channels[index]).front());
    llvm::Value* value = encode_channel(builder, format, builder.CreateExtractElement(colour, component));
    pixel = channels.size() == 1 ? value : builder.CreateInsertElement(pixel, value, index);
  }
  return pixel;
}

}  // namespace kernscope::core::emulator
