#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace kernscope::core {

enum class Scalar : std::uint8_t { I8, U8, I16, U16, I32, U32, I64, U64, F16, BF16, F32, F64 };

std::size_t size_of(Scalar scalar);
bool is_float(Scalar scalar);
bool is_signed_integer(Scalar scalar);
/// OpenCL's name, such as "uchar".
std::string_view name_of(Scalar scalar);

/// A scalar or a vector of them.
struct ElementType {
  Scalar scalar = Scalar::U8;
  unsigned width = 1;

  /// A 3-vector is stored as 4.
  [[nodiscard]] unsigned stored_width() const { return width == 3 ? 4 : width; }
  [[nodiscard]] std::size_t size() const { return size_of(scalar) * stored_width(); }
  /// A spelling that parse_element_type accepts: "float4", but "f32x16" for the ambiguous "float16".
  [[nodiscard]] std::string name() const;

  bool operator==(const ElementType&) const = default;
};

/// Reads a name as OpenCL C does, so "int8" is a vector.
std::optional<ElementType> opencl_element_type(std::string_view name);

/// Reads OpenCL's, NumPy's and the short names. Throws InputError for unknown and ambiguous ones.
ElementType parse_element_type(std::string_view name);

}  // namespace kernscope::core
