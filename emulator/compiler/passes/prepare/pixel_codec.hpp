#pragma once

#include "emulator/compiler/ir/primitives.hpp"
#include "model/types/image.hpp"

// A colour is four floats if its format gives floats, and otherwise four 32-bit integers.
namespace kernscope::core::emulator {

llvm::Type* pixel_type(Builder& builder, const ImageFormat& format);
llvm::Type* colour_type(Builder& builder, const ImageFormat& format);

llvm::Value* decode_pixel(Builder& builder, const ImageFormat& format, llvm::Value* pixel);
/// Rounds to the nearest, and saturates.
llvm::Value* encode_pixel(Builder& builder, const ImageFormat& format, llvm::Value* colour);

inline llvm::Value* single(Builder& builder, double value) {
  return llvm::ConstantFP::get(builder.getFloatTy(), value);
}

}  // namespace kernscope::core::emulator
