#include "emulator/abi/debug_type.hpp"

#include <fmt/format.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/Support/MathExtras.h>

#include <bit>

namespace kernscope::core::emulator {

using Kind = DebugType::Kind;

const DebugType& TypeTable::number(Scalar scalar, std::string name) {
  if (name.empty()) name = name_of(scalar);
  return add({Kind::Number, std::move(name), size_of(scalar), scalar});
}

const DebugType& TypeTable::boolean() { return add({Kind::Bool, "bool", 1, Scalar::U8}); }

const DebugType& TypeTable::pointer_to(const DebugType& element) {
  return add({Kind::Pointer, element.name + "*", sizeof(std::uint64_t), Scalar::U64, &element});
}

const DebugType& TypeTable::reference_to(const DebugType& element) {
  return add({Kind::Reference, element.name + "&", sizeof(std::uint64_t), Scalar::U64, &element});
}

const DebugType& TypeTable::vector_of(const DebugType& component, std::uint64_t count) {
  return add({Kind::Vector, fmt::format("{}{}", name_of(component.scalar), count),
              component.size * std::bit_ceil(count), component.scalar, &component, count});
}

const DebugType& TypeTable::array_of(const DebugType& element, std::uint64_t count) {
  std::string name = element.name;
  const std::size_t axes = element.kind == Kind::Array ? name.find('[') : std::string::npos;
  name.insert(std::min(axes, name.size()), count == 0 ? "[]" : fmt::format("[{}]", count));
  return add({Kind::Array, std::move(name), llvm::SaturatingMultiply(element.size, count), element.scalar,
              &element, count});
}

const DebugType& TypeTable::constant(const DebugType& type) {
  DebugType& copy = add(type);
  copy.name = type.kind == Kind::Pointer ? type.name + " const" : "const " + type.name;
  copy.is_const = true;
  return copy;
}

const DebugType& TypeTable::renamed(const DebugType& type, std::string name) {
  DebugType& copy = add(type);
  copy.name = std::move(name);
  return copy;
}

const DebugType& TypeTable::of(const ElementType& element) {
  const DebugType& component = number(element.scalar);
  return element.width == 1 ? component : vector_of(component, element.width);
}

Scalar integer_of_size(std::uint64_t size, bool is_signed) {
  switch (size) {
    case 2: return is_signed ? Scalar::I16 : Scalar::U16;
    case 4: return is_signed ? Scalar::I32 : Scalar::U32;
    case 8: return is_signed ? Scalar::I64 : Scalar::U64;
    default: return is_signed ? Scalar::I8 : Scalar::U8;
  }
}

const DebugType& base_type(TypeTable& types, std::string name, unsigned encoding, std::uint64_t size) {
  namespace dwarf = llvm::dwarf;
  if (encoding == dwarf::DW_ATE_boolean) return types.boolean();
  if (size > sizeof(std::uint64_t) || !std::has_single_bit(size))
    return types.renamed(types.array_of(types.number(Scalar::U8), size), std::move(name));
  if (encoding == dwarf::DW_ATE_float) {
    const Scalar wide = size == sizeof(float) ? Scalar::F32 : Scalar::F64;
    return types.number(size < sizeof(float) ? Scalar::F16 : wide, std::move(name));
  }
  return types.number(
      integer_of_size(size, encoding == dwarf::DW_ATE_signed || encoding == dwarf::DW_ATE_signed_char),
      std::move(name));
}

}  // namespace kernscope::core::emulator
