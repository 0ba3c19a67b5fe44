// The arithmetic of "Image Addressing and Filtering" in the OpenCL specification.

#include "emulator/compiler/passes/prepare/sample_axis.hpp"

#include "emulator/compiler/passes/prepare/pixel_codec.hpp"

namespace kernscope::core::emulator {
namespace {

llvm::Value* floor_of(Builder& builder, llvm::Value* value) {
  return builder.CreateUnaryIntrinsic(llvm::Intrinsic::floor, value);
}

llvm::Value* as_index(Builder& builder, llvm::Value* whole) {
  if (whole->getType()->isFloatTy())
    whole = builder.CreateIntrinsic(builder.getInt32Ty(), llvm::Intrinsic::fptosi_sat, {whole});
  return builder.CreateSExt(whole, builder.getInt64Ty());
}

llvm::Value* clamped(Builder& builder, llvm::Value* index, llvm::Value* extent) {
  index = builder.CreateBinaryIntrinsic(llvm::Intrinsic::smax, index, builder.getInt64(0));
  return builder.CreateBinaryIntrinsic(llvm::Intrinsic::smin, index,
                                       builder.CreateSub(extent, builder.getInt64(1)));
}

/// For an index that is at most one extent outside.
llvm::Value* wrapped(Builder& builder, llvm::Value* index, llvm::Value* extent) {
  index = builder.CreateSelect(builder.CreateIsNeg(index), builder.CreateAdd(index, extent), index);
  return builder.CreateSelect(builder.CreateICmpSGE(index, extent), builder.CreateSub(index, extent), index);
}

/// The coordinate counted in pixels.
llvm::Value* position_of(Builder& builder, const Sampler& sampler, llvm::Value* coordinate,
                         llvm::Value* extent) {
  if (!sampler.normalized) return coordinate;
  if (sampler.addressing == Addressing::Repeat) {
    coordinate = builder.CreateFSub(coordinate, floor_of(builder, coordinate));
  } else if (sampler.addressing == Addressing::MirroredRepeat) {
    llvm::Value* periods = builder.CreateUnaryIntrinsic(llvm::Intrinsic::rint,
                                                        builder.CreateFMul(coordinate, single(builder, 0.5)));
    coordinate = builder.CreateUnaryIntrinsic(
        llvm::Intrinsic::fabs, builder.CreateFSub(coordinate, builder.CreateFAdd(periods, periods)));
  }
  return builder.CreateFMul(coordinate, builder.CreateUIToFP(extent, builder.getFloatTy()));
}

}  // namespace

AxisSample sample_axis(Builder& builder, const Sampler& sampler, llvm::Value* coordinate,
                       llvm::Value* extent) {
  const auto addressed = [&](llvm::Value* index) {
    if (sampler.addressing == Addressing::Clamp) return index;
    if (sampler.addressing == Addressing::None && !sampler.linear) return index;
    if (sampler.addressing == Addressing::Repeat) index = wrapped(builder, index, extent);
    return clamped(builder, index, extent);
  };
  if (!coordinate->getType()->isFloatTy()) {
    llvm::Value* index = as_index(builder, coordinate);
    return {index, addressed(index)};
  }
  llvm::Value* position = position_of(builder, sampler, coordinate, extent);
  llvm::Value* nearest = as_index(builder, floor_of(builder, position));
  if (!sampler.linear) return {nearest, addressed(nearest)};
  llvm::Value* from_centre = builder.CreateFSub(position, single(builder, 0.5));
  llvm::Value* before = floor_of(builder, from_centre);
  llvm::Value* weight = builder.CreateFSub(from_centre, before);
  llvm::Value* first = as_index(builder, before);
  // A neighbour without weight may never have been written.
  llvm::Value* step =
      builder.CreateZExt(builder.CreateFCmpOGT(weight, single(builder, 0)), builder.getInt64Ty());
  return {nearest, addressed(first), addressed(builder.CreateAdd(first, step)), weight};
}

llvm::Value* sample_layer(Builder& builder, llvm::Value* coordinate, llvm::Value* extent) {
  if (coordinate->getType()->isFloatTy())
    coordinate = builder.CreateUnaryIntrinsic(llvm::Intrinsic::rint, coordinate);
  return clamped(builder, as_index(builder, coordinate), extent);
}

}  // namespace kernscope::core::emulator
