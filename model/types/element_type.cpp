#include "model/types/element_type.hpp"

#include <fmt/format.h>

#include <array>

#include "model/support/error.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

struct ScalarRow {
  Scalar scalar;
  std::size_t size;
  std::string_view opencl;
  std::string_view brief;
  std::string_view numpy;
};

// In the order of the enumeration.
constexpr std::array<ScalarRow, 12> kScalars{{
    {Scalar::I8, 1, "char", "i8", "int8"},
    {Scalar::U8, 1, "uchar", "u8", "uint8"},
    {Scalar::I16, 2, "short", "i16", "int16"},
    {Scalar::U16, 2, "ushort", "u16", "uint16"},
    {Scalar::I32, 4, "int", "i32", "int32"},
    {Scalar::U32, 4, "uint", "u32", "uint32"},
    {Scalar::I64, 8, "long", "i64", "int64"},
    {Scalar::U64, 8, "ulong", "u64", "uint64"},
    {Scalar::F16, 2, "half", "f16", "float16"},
    {Scalar::BF16, 2, "bf16", "bf16", "bfloat16"},
    {Scalar::F32, 4, "float", "f32", "float32"},
    {Scalar::F64, 8, "double", "f64", "float64"},
}};

const ScalarRow& row_of(Scalar scalar) { return kScalars.at(static_cast<std::size_t>(scalar)); }

std::string spell(std::string_view scalar, std::string_view separator, unsigned width) {
  return width == 1 ? std::string(scalar) : fmt::format("{}{}{}", scalar, separator, width);
}

std::string brief_name(ElementType type) { return spell(row_of(type.scalar).brief, "x", type.width); }

std::optional<ElementType> find_type(std::string_view name, std::string_view ScalarRow::* spelling,
                                     std::string_view separator) {
  for (const ScalarRow& row : kScalars) {
    if (!name.starts_with(row.*spelling)) continue;
    for (const unsigned width : {1, 2, 3, 4, 8, 16}) {
      if (name == spell(row.*spelling, separator, width)) return ElementType{row.scalar, width};
    }
  }
  return std::nullopt;
}

}  // namespace

std::size_t size_of(Scalar scalar) { return row_of(scalar).size; }
bool is_float(Scalar scalar) { return scalar >= Scalar::F16; }
bool is_signed_integer(Scalar scalar) { return row_of(scalar).brief.starts_with('i'); }
std::string_view name_of(Scalar scalar) { return row_of(scalar).opencl; }

std::string ElementType::name() const {
  const std::string opencl = spell(name_of(scalar), "", width);
  const bool ambiguous = find_type(opencl, &ScalarRow::numpy, "x").has_value();
  return ambiguous || scalar == Scalar::BF16 ? brief_name(*this) : opencl;
}

std::optional<ElementType> opencl_element_type(std::string_view name) {
  return find_type(name, &ScalarRow::opencl, "");
}

ElementType parse_element_type(std::string_view name) {
  const std::string lowered = lower_case(name);
  if (lowered == "complex64") return {Scalar::F32, 2};
  if (lowered == "complex128") return {Scalar::F64, 2};
  const auto opencl = opencl_element_type(lowered);
  const auto numpy = find_type(lowered, &ScalarRow::numpy, "x");
  if (opencl && numpy) {
    throw InputError(
        fmt::format("type '{}' is a scalar to NumPy and a vector to OpenCL; write '{}' (or '{}') for the "
                    "scalar, or '{}' for "
                    "the vector",
                    name, brief_name(*numpy), numpy->name(), brief_name(*opencl)));
  }
  if (opencl) return *opencl;
  if (numpy) return *numpy;
  if (const auto brief = find_type(lowered, &ScalarRow::brief, "x")) return *brief;
  const auto valid = mapped(kScalars, [](const ScalarRow& row) { return std::string(row.opencl); });
  throw InputError(unknown_name("type", name, valid) + "; also vectors (float4), f32, f32x4 and float32");
}

}  // namespace kernscope::core
