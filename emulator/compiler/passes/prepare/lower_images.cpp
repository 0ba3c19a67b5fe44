#include <fmt/format.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "emulator/abi/image_call.hpp"
#include "emulator/compiler/ir/source_info.hpp"
#include "emulator/compiler/passes/prepare/pixel_codec.hpp"
#include "emulator/compiler/passes/prepare/prepare.hpp"
#include "emulator/compiler/passes/prepare/sample_axis.hpp"
#include "model/types/image_codes.hpp"

namespace kernscope::core::emulator {
namespace {

using Indices = std::array<llvm::Value*, 3>;

/// The Object primitive or constant behind an image or sampler, which the language lets nothing change.
llvm::Value* root_of(llvm::Value* handle) {
  llvm::SmallSetVector<llvm::Value*, 8> seen;
  seen.insert(handle);
  for (std::size_t next = 0; next < seen.size(); ++next) {
    llvm::Value* value = seen[next];
    if (primitive_of(*value) == Primitive::Object || llvm::isa<llvm::ConstantExpr>(value)) return value;
    if (!llvm::isa<llvm::PHINode, llvm::SelectInst, llvm::GetElementPtrInst>(value) &&
        primitive_of(*value) != Primitive::Read)
      continue;
    for (llvm::Value* source : llvm::cast<llvm::User>(value)->operand_values()) {
      if (source->getType() == handle->getType()) seen.insert(source);
    }
  }
  return nullptr;
}

/// One Image primitive being lowered.
class ImageUse {
 public:
  ImageUse(Kernel& kernel, llvm::CallInst& call, std::vector<std::string>& misuses)
      : kernel_(kernel),
        misuses_(misuses),
        call_(call),
        builder_(&call),
        what_(enum_operand<ImageCall>(call, 0)) {
    pixels_ = llvm::dyn_cast_or_null<llvm::CallInst>(root_of(call.getArgOperand(1)));
    const auto parameter =
        pixels_ != nullptr ? kernel.tables.objects[constant_operand(*pixels_, 0)].parameter : std::nullopt;
    if (!parameter || !kernel.specialisation.images.contains(*parameter)) refuse("image");
    parameter_ = *parameter;
    format_ = kernel.specialisation.images.at(parameter_);
    kind_ = image_kind(kernel.signature.parameters[parameter_].type_name).value_or(ImageKind::Plane);
    llvm::Value* block = kernel.state(offsetof(GroupState, arguments));
    for (unsigned axis = 0; axis < 3; ++axis) {
      extent_.at(axis) =
          load_invariant(kernel.setup(), builder_.getInt64Ty(), block,
                         kernel.tables.argument_offsets[parameter_] + kExtentOffset + 8 * axis);
    }
  }

  llvm::Value* lower() {
    if (reads_pixel(what_)) return read();
    return writes_pixel(what_) ? write() : query();
  }

 private:
  [[noreturn]] void refuse(std::string_view thing) const {
    throw InputError(source_location(nearest_location(call_)),
                     fmt::format("this {} passes through memory, which is not supported", thing));
  }

  void misuse(const std::string& message) {
    call_service(builder_, row_of(calls::misuse_image), {builder_.getInt64(misuses_.size())});
    misuses_.push_back(message);
  }

  void check_format() {
    constexpr std::array kSuffixes{"f", "i", "ui"};
    std::size_t suited = is_signed_integer(format_.scalar) ? 1 : 2;
    if (format_.gives_floats()) suited = 0;
    if (static_cast<std::size_t>(what_) % kSuffixes.size() == suited) return;
    misuse(fmt::format("image '{}' holds {}, so only {}_image{} is defined for it",
                       kernel_.signature.parameters[parameter_].name, format_.name(),
                       reads_pixel(what_) ? "read" : "write", kSuffixes.at(suited)));
  }

  /// Without the settings that are undefined for this call, which are reported.
  Sampler usable_sampler(const llvm::Value* coordinate) {
    if (call_.arg_size() == 3) return {};
    const auto* constant = llvm::dyn_cast_or_null<llvm::ConstantExpr>(root_of(call_.getArgOperand(2)));
    const auto* bits =
        constant != nullptr ? llvm::dyn_cast<llvm::ConstantInt>(constant->getOperand(0)) : nullptr;
    if (bits == nullptr) refuse("sampler");
    Sampler sampler = Sampler::from_bits(bits->getZExtValue());
    if (!coordinate->getType()->isFPOrFPVectorTy() && (sampler.normalized || sampler.linear)) {
      misuse("integer coordinates need a sampler with CLK_NORMALIZED_COORDS_FALSE and CLK_FILTER_NEAREST");
      sampler.normalized = sampler.linear = false;
    } else if (sampler.linear && !format_.gives_floats()) {
      misuse("an image of plain integers cannot be read with CLK_FILTER_LINEAR");
      sampler.linear = false;
    } else if (sampler.addressing >= Addressing::Repeat && !sampler.normalized) {
      misuse("a sampler can repeat only with CLK_NORMALIZED_COORDS_TRUE");
    }
    return sampler;
  }

  llvm::Value* component(llvm::Value* coordinate, unsigned axis) {
    return coordinate->getType()->isVectorTy() ? builder_.CreateExtractElement(coordinate, axis) : coordinate;
  }

  [[nodiscard]] unsigned axes() const { return sampled_axes(kind_) + (has_layers(kind_) ? 1 : 0); }

  llvm::Value* is_outside(const Indices& at) {
    llvm::Value* outside = builder_.CreateICmpUGE(at[0], extent_[0]);
    for (unsigned axis = 1; axis < axes(); ++axis)
      outside = builder_.CreateOr(outside, builder_.CreateICmpUGE(at.at(axis), extent_.at(axis)));
    return outside;
  }

  /// Runs `inside` only for a pixel of the image, and otherwise reports it.
  void check_bounds(const Indices& at, llvm::function_ref<void()> inside) {
    llvm::Instruction* bad = nullptr;
    llvm::Instruction* good = nullptr;
    llvm::SplitBlockAndInsertIfThenElse(is_outside(at), call_.getIterator(), &bad, &good,
                                        llvm::MDBuilder(builder_.getContext()).createUnlikelyBranchWeights());
    builder_.SetInsertPoint(bad);
    const std::uint64_t form = axes() | (writes_pixel(what_) ? kWritesPixel : 0);
    call_service(
        builder_, row_of(calls::bad_pixel),
        {builder_.getInt64(constant_operand(*pixels_, 0)), at[0], at[1], at[2], builder_.getInt64(form)});
    builder_.SetInsertPoint(good);
    inside();
    builder_.SetInsertPoint(&call_);
  }

  llvm::Value* index_of(const Indices& at) {
    llvm::Value* row = builder_.CreateAdd(builder_.CreateMul(at[2], extent_[1]), at[1]);
    return builder_.CreateAdd(builder_.CreateMul(row, extent_[0]), at[0]);
  }

  llvm::Value* address_of(llvm::Value* index) {
    return builder_.CreatePtrAdd(pixels_,
                                 builder_.CreateMul(index, builder_.getInt64(format_.pixel().size())));
  }

  /// The border's colour if the pixel is outside.
  llvm::Value* colour_at(const Indices& at) {
    llvm::Value* outside = is_outside(at);
    llvm::Type* type = pixel_type(builder_, format_);
    llvm::Value* pixel = builder_.CreateAlignedLoad(
        type, address_of(builder_.CreateSelect(outside, builder_.getInt64(0), index_of(at))),
        llvm::Align(format_.pixel().size()));
    return decode_pixel(builder_, format_,
                        builder_.CreateSelect(outside, llvm::Constant::getNullValue(type), pixel));
  }

  /// Blends along the axes below `axis`, with the others as in `at`.
  llvm::Value* filter(llvm::ArrayRef<AxisSample> samples, Indices at, unsigned axis) {
    if (axis-- == 0) return colour_at(at);
    const AxisSample& sample = samples[axis];
    at.at(axis) = sample.first;
    llvm::Value* first = filter(samples, at, axis);
    if (sample.second == nullptr) return first;
    at.at(axis) = sample.second;
    llvm::Value* second = filter(samples, at, axis);
    llvm::Value* weight = builder_.CreateVectorSplat(4, sample.weight);
    llvm::Value* rest = builder_.CreateFSub(llvm::ConstantFP::get(weight->getType(), 1), weight);
    return builder_.CreateFAdd(builder_.CreateFMul(first, rest), builder_.CreateFMul(second, weight));
  }

  llvm::Value* read() {
    check_format();
    llvm::Value* coordinate = call_.getArgOperand(call_.arg_size() - 1);
    const Sampler sampler = usable_sampler(coordinate);
    Indices at{builder_.getInt64(0), builder_.getInt64(0), builder_.getInt64(0)};
    llvm::SmallVector<AxisSample> samples;
    const unsigned sampled = sampled_axes(kind_);
    for (unsigned axis = 0; axis < sampled; ++axis) {
      samples.push_back(sample_axis(builder_, sampler, component(coordinate, axis), extent_.at(axis)));
      at.at(axis) = samples.back().nearest;
    }
    if (has_layers(kind_))
      at.at(sampled) = sample_layer(builder_, component(coordinate, sampled), extent_.at(sampled));
    if (sampler.addressing == Addressing::None) check_bounds(at, [] {});
    llvm::Value* colour = filter(samples, at, sampled);
    llvm::Type* result = call_.getType();
    if (!result->isFPOrFPVectorTy()) return builder_.CreateBitCast(colour, result);
    return builder_.CreateFPTrunc(
        builder_.CreateBitCast(colour, result->getWithNewType(builder_.getFloatTy())), result);
  }

  llvm::Value* write() {
    check_format();
    Indices at{builder_.getInt64(0), builder_.getInt64(0), builder_.getInt64(0)};
    for (unsigned axis = 0; axis < axes(); ++axis)
      at.at(axis) = builder_.CreateSExt(component(call_.getArgOperand(2), axis), builder_.getInt64Ty());
    llvm::Value* colour = call_.getArgOperand(3);
    if (colour->getType()->isFPOrFPVectorTy())
      colour = builder_.CreateFPExt(colour, colour->getType()->getWithNewType(builder_.getFloatTy()));
    llvm::Value* pixel =
        encode_pixel(builder_, format_, builder_.CreateBitCast(colour, colour_type(builder_, format_)));
    check_bounds(at, [&] {
      builder_.CreateAlignedStore(pixel, address_of(index_of(at)), llvm::Align(format_.pixel().size()));
    });
    return nullptr;
  }

  llvm::Value* query() {
    llvm::Type* type = call_.getType();
    const auto size = [&](unsigned axis) {
      return builder_.CreateTrunc(extent_.at(axis), type->getScalarType());
    };
    switch (what_) {
      case ImageCall::Width: return size(0);
      case ImageCall::Height: return size(1);
      case ImageCall::Depth: return size(2);
      case ImageCall::Layers: return size(sampled_axes(kind_));
      case ImageCall::DataType: return builder_.getInt32(data_type_code(format_));
      case ImageCall::Order: return builder_.getInt32(order_code(format_.order));
      default: break;
    }
    llvm::Value* sizes = llvm::Constant::getNullValue(type);
    for (unsigned axis = 0; axis < sampled_axes(kind_); ++axis)
      sizes = builder_.CreateInsertElement(sizes, size(axis), axis);
    return sizes;
  }

  Kernel& kernel_;
  std::vector<std::string>& misuses_;
  llvm::CallInst& call_;
  Builder builder_;
  ImageCall what_;
  llvm::CallInst* pixels_ = nullptr;
  std::size_t parameter_ = 0;
  ImageFormat format_;
  ImageKind kind_ = ImageKind::Plane;
  Indices extent_{};
};

}  // namespace

std::vector<std::string> lower_images(Kernel& kernel) {
  std::vector<std::string> misuses;
  for (llvm::CallInst* call : calls_to(Primitive::Image, *kernel.function))
    replace_and_erase(*call, ImageUse(kernel, *call, misuses).lower());
  return misuses;
}

}  // namespace kernscope::core::emulator
