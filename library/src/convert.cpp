#include <fmt/format.h>

#include "kernscope/v1/operations.hpp"
#include "library/src/elementwise.hpp"

namespace kernscope::v1::detail {
namespace {

constexpr Type kHalf = type_of<Half>();

/// Vectors and complex numbers as one more axis, of scalars. Halves are their bits, which any device has.
ArrayState as_scalars(const AnyArray& array) {
  ArrayState view = *state_of(array);
  const unsigned components = components_of(view.type);
  view.type = component_type(view.type);
  if (view.type == kHalf) view.type = type_of<std::uint16_t>();
  for (std::int64_t& stride : view.strides) stride *= components;
  view.shape.push_back(components);
  view.strides.push_back(1);
  return view;
}

std::string load(Type type, Language language) {
  if (type != kHalf) return fmt::format("  const {} x = from[from_at];\n", type.name());
  if (language == Language::OpenCL)
    return "  const float x = vload_half(from_at, (global const half*)from);\n";
  return "  float x;\n  asm(\"cvt.f32.f16 %0, %1;\" : \"=f\"(x) : \"h\"(from[from_at]));\n";
}

/// C leaves a float outside the integer's range undefined, and devices do differ.
std::string saturated(Type to) {
  const bool is_signed = to.kind == Type::Kind::Signed;
  const std::size_t bits = 8 * to.size - (is_signed ? 1 : 0);
  const std::string most = fmt::format("({}){}UL", to.name(), UINT64_MAX >> (64 - bits));
  return fmt::format("x != x ? 0 : x >= 0x1p{0}f ? {1} : x <= {2} ? {3} : ({4})x", bits, most,
                     is_signed ? fmt::format("-0x1p{}f", bits) : "0", is_signed ? "-" + most + " - 1" : "0",
                     to.name());
}

std::string store(Type to, Type from, Language language) {
  const bool is_double = from == type_of<double>();
  if (to == kHalf && language == Language::OpenCL)
    return fmt::format("  vstore_half_rte(({})x, to_at, (global half*)to);\n",
                       is_double ? "double" : "float");
  if (to == kHalf) {
    return fmt::format("  asm(\"cvt.rn.f16.{} %0, %1;\" : \"=h\"(to[to_at]) : \"{}\"(({})x));\n",
                       is_double ? "f64" : "f32", is_double ? 'd' : 'f', is_double ? "double" : "float");
  }
  const bool saturates = from.kind == Type::Kind::Real && to.kind != Type::Kind::Real;
  return fmt::format("  to[to_at] = {};\n", saturates ? saturated(to) : fmt::format("({})x", to.name()));
}

void check_convertible(Type to, Type from) {
  std::string_view problem;
  if (to.width != from.width) problem = "their widths differ";
  if (from.kind == Type::Kind::Complex && to.kind != Type::Kind::Complex)
    problem = "that would drop the imaginary part; view<T>() shows both parts as reals";
  if (to.kind == Type::Kind::Struct || from.kind == Type::Kind::Struct) problem = "a struct is no number";
  if (!problem.empty())
    throw InputError(fmt::format("cannot convert {} to {}: {}", from.name(), to.name(), problem));
}

}  // namespace

Event convert_into(const AnyArray& to, const AnyArray& from, const Submit& how) {
  if (to.type() == from.type()) return copy(to, from, how);
  check_convertible(to.type(), from.type());
  const ArrayState target = as_scalars(to);
  const ArrayState source = as_scalars(from);
  const Type to_scalar = component_type(to.type());
  const Type from_scalar = component_type(from.type());
  const Language language = to.backend().language();

  Elementwise kernel("convert", source.shape);
  kernel.add("to", target.type.name(), target);
  kernel.add("from", source.type.name(), source);
  std::string body = load(from_scalar, language) + store(to_scalar, from_scalar, language);
  if (target.shape != source.shape) body += "  to[to_at + 1] = 0;\n";  // The imaginary part of a real.
  return std::move(kernel).launch(body, how);
}

AnyArray convert(const AnyArray& array, Type type, const Submit& how) {
  AnyArray result = allocate(array.backend(), type, array.shape(), false);
  convert_into(result, array, labelled(how, "convert"));
  return result;
}

}  // namespace kernscope::v1::detail
