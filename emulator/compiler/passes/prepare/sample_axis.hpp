#pragma once

#include "emulator/compiler/ir/primitives.hpp"
#include "model/types/image.hpp"

namespace kernscope::core::emulator {

/// The pixels that a sampler takes along one axis, as i64 indices. They may lie outside the image only for
/// Addressing::Clamp and, if there is no second, for Addressing::None.
struct AxisSample {
  llvm::Value* nearest = nullptr;
  llvm::Value* first = nullptr;
  llvm::Value* second = nullptr;  ///< Only for a linear filter.
  llvm::Value* weight = nullptr;  ///< Of the second.
};

/// `coordinate` is a float or an i32, and `extent` an i64.
AxisSample sample_axis(Builder& builder, const Sampler& sampler, llvm::Value* coordinate,
                       llvm::Value* extent);

/// An array's layer: rounded to the nearest, and clamped.
llvm::Value* sample_layer(Builder& builder, llvm::Value* coordinate, llvm::Value* extent);

}  // namespace kernscope::core::emulator
