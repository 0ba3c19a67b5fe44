#include "model/types/image_codes.hpp"

#include <algorithm>
#include <array>

namespace kernscope::core {
namespace {

struct DataType {
  Scalar scalar;
  bool normalized;
  std::uint32_t code;
};

constexpr auto kDataTypes = std::to_array<DataType>({{Scalar::I8, true, 0x10D0},
                                                     {Scalar::I16, true, 0x10D1},
                                                     {Scalar::U8, true, 0x10D2},
                                                     {Scalar::U16, true, 0x10D3},
                                                     {Scalar::I8, false, 0x10D7},
                                                     {Scalar::I16, false, 0x10D8},
                                                     {Scalar::I32, false, 0x10D9},
                                                     {Scalar::U8, false, 0x10DA},
                                                     {Scalar::U16, false, 0x10DB},
                                                     {Scalar::U32, false, 0x10DC},
                                                     {Scalar::F16, false, 0x10DD},
                                                     {Scalar::F32, false, 0x10DE}});

// In the order of the enumerations.
constexpr auto kOrderCodes =
    std::to_array<std::uint32_t>({0x10B0, 0x10B1, 0x10B2, 0x10B3, 0x10B5, 0x10B6, 0x10B7, 0x10B8, 0x10B9});
constexpr auto kObjectCodes = std::to_array<std::uint32_t>({0x10F4, 0x10F6, 0x10F5, 0x10F1, 0x10F3, 0x10F2});

}  // namespace

std::uint32_t order_code(ChannelOrder order) { return kOrderCodes.at(static_cast<std::size_t>(order)); }
std::uint32_t object_code(ImageKind kind) { return kObjectCodes.at(static_cast<std::size_t>(kind)); }
std::uint32_t addressing_code(Addressing addressing) {
  return 0x1130 + static_cast<std::uint32_t>(addressing);
}

std::uint32_t data_type_code(const ImageFormat& format) {
  const auto* type = std::ranges::find_if(kDataTypes, [&](const DataType& one) {
    return one.scalar == format.scalar && one.normalized == format.normalized;
  });
  return type != kDataTypes.end() ? type->code : 0;
}

const std::vector<ImageFormat>& image_formats() {
  static const std::vector<ImageFormat> formats = [] {
    std::vector<ImageFormat> all;
    for (std::size_t order = 0; order < kOrderCodes.size(); ++order) {
      for (const DataType& type : kDataTypes) {
        const ImageFormat format{static_cast<ChannelOrder>(order), type.scalar, type.normalized};
        if (format.objection().empty()) all.push_back(format);
      }
    }
    return all;
  }();
  return formats;
}

}  // namespace kernscope::core
