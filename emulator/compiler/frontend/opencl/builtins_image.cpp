// Images and samplers. Only a launch knows their formats, so lower_images.cpp does the work.

#include <llvm/ADT/StringSwitch.h>

#include "emulator/abi/image_call.hpp"
#include "emulator/compiler/frontend/opencl/builtins.hpp"

namespace kernscope::core::emulator::opencl {

llvm::Value* lower_image_builtin(BuiltinCall& builtin) {
  Builder& builder = builtin.builder;
  if (builtin.name.base == "__translate_sampler_initializer")
    return builder.CreateIntToPtr(builder.CreateZExt(builtin[0], builder.getInt64Ty()),
                                  builtin.call.getType());
  const auto call = llvm::StringSwitch<std::optional<ImageCall>>(builtin.name.base)
                        .Cases({"read_imagef", "read_imageh"}, ImageCall::ReadFloats)
                        .Case("read_imagei", ImageCall::ReadSigned)
                        .Case("read_imageui", ImageCall::ReadUnsigned)
                        .Cases({"write_imagef", "write_imageh"}, ImageCall::WriteFloats)
                        .Case("write_imagei", ImageCall::WriteSigned)
                        .Case("write_imageui", ImageCall::WriteUnsigned)
                        .Case("get_image_width", ImageCall::Width)
                        .Case("get_image_height", ImageCall::Height)
                        .Case("get_image_depth", ImageCall::Depth)
                        .Case("get_image_array_size", ImageCall::Layers)
                        .Case("get_image_dim", ImageCall::Dimensions)
                        .Case("get_image_channel_data_type", ImageCall::DataType)
                        .Case("get_image_channel_order", ImageCall::Order)
                        .Default(std::nullopt);
  if (!call || !builtin.name.parameters.contains("ocl_image")) return nullptr;
  llvm::SmallVector<llvm::Value*> operands{operand(builder, *call)};
  llvm::append_range(operands, builtin.call.args());
  return call_primitive(builder, Primitive::Image, operands, builtin.call.getType());
}

}  // namespace kernscope::core::emulator::opencl
