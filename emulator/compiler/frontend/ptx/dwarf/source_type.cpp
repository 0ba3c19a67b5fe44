#include "emulator/compiler/frontend/ptx/dwarf/source_type.hpp"

#include <llvm/DebugInfo/DWARF/DWARFUnit.h>
#include <llvm/Support/MathExtras.h>

#include "emulator/compiler/frontend/ptx/dwarf/debug_info.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

/// Damaged types can refer to themselves.
constexpr unsigned kMaxTypeDepth = 64;

bool is_qualifier(dwarf::Tag tag) {
  return tag == dwarf::DW_TAG_const_type || tag == dwarf::DW_TAG_volatile_type ||
         tag == dwarf::DW_TAG_restrict_type;
}

std::optional<Scalar> find_scalar(std::uint64_t size, bool floating, bool signed_integer) {
  for (int i = 0; i <= static_cast<int>(Scalar::F64); ++i) {
    const auto scalar = static_cast<Scalar>(i);
    if (size_of(scalar) == size && is_float(scalar) == floating &&
        is_signed_integer(scalar) == signed_integer)
      return scalar;
  }
  return std::nullopt;
}

/// The DWARF leaves out an enum's underlying type, so its values decide.
bool is_signed_enum(const SourceType& type) {
  bool fits_int = type.size == sizeof(int);
  for (const llvm::DWARFDie enumerator : children_of(type.element, dwarf::DW_TAG_enumerator)) {
    const std::int64_t value = dwarf::toSigned(enumerator.find(dwarf::DW_AT_const_value), 0);
    if (value < 0) return true;
    fits_int &= value <= INT32_MAX;
  }
  return fits_int;
}

std::optional<Scalar> scalar_of(const SourceType& type) {
  if (!type.element) return std::nullopt;
  if (type.element.getTag() == dwarf::DW_TAG_enumeration_type)
    return find_scalar(type.size, false, is_signed_enum(type));
  if (type.element.getTag() != dwarf::DW_TAG_base_type) return std::nullopt;
  const std::uint64_t encoding = dwarf::toUnsigned(type.element.find(dwarf::DW_AT_encoding), 0);
  return find_scalar(type.size, encoding == dwarf::DW_ATE_float,
                     encoding == dwarf::DW_ATE_signed || encoding == dwarf::DW_ATE_signed_char);
}

std::optional<ElementType> vector_of(llvm::DWARFDie record) {
  llvm::StringRef name = record.getShortName();
  if (name == "__half") return ElementType{Scalar::F16};
  if (name == "__half2") return ElementType{Scalar::F16, 2};
  if (name == "__nv_bfloat16") return ElementType{Scalar::BF16};
  if (name == "__nv_bfloat162") return ElementType{Scalar::BF16, 2};

  if (name.ends_with("_16a") || name.ends_with("_32a")) name = name.drop_back(4);
  const auto members = children_of(record, dwarf::DW_TAG_member);
  if (members.empty() || members.size() > 4 || !name.consume_back(std::to_string(members.size())))
    return std::nullopt;
  name.consume_front("u");
  if (!llvm::is_contained({"char", "short", "int", "long", "longlong", "float", "double"}, name))
    return std::nullopt;
  const std::optional<Scalar> scalar = scalar_of(type_of(members.front()));
  if (!scalar) return std::nullopt;
  return ElementType{*scalar, static_cast<unsigned>(members.size())};
}

}  // namespace

llvm::DWARFDie type_entry(llvm::DWARFDie entry) {
  // An inlined variable has its type in the abstract entry that it refers to.
  const std::optional<llvm::DWARFFormValue> type = entry.findRecursively(dwarf::DW_AT_type);
  return type ? entry.getAttributeValueAsReferencedDie(*type) : llvm::DWARFDie();
}

llvm::SmallVector<llvm::DWARFDie> children_of(llvm::DWARFDie parent, dwarf::Tag tag) {
  llvm::SmallVector<llvm::DWARFDie> children;
  for (llvm::DWARFDie child = parent.getFirstChild(); child && !child.isNULL(); child = child.getSibling()) {
    if (child.getTag() == tag) children.push_back(child);
  }
  return children;
}

std::uint64_t length_of(llvm::DWARFDie axis) {
  if (const auto last = dwarf::toUnsigned(axis.find(dwarf::DW_AT_upper_bound))) return *last + 1;
  return dwarf::toUnsigned(axis.find(dwarf::DW_AT_count), 0);
}

bool SourceType::is_pointer() const {
  return element && llvm::is_contained({dwarf::DW_TAG_pointer_type, dwarf::DW_TAG_reference_type,
                                        dwarf::DW_TAG_rvalue_reference_type},
                                       element.getTag());
}

std::uint64_t SourceType::total_size() const {
  std::uint64_t total = size;
  for (const std::uint64_t length : shape) total = llvm::SaturatingMultiply(total, length);
  return total <= kMaxBufferBytes ? total : 0;
}

std::optional<ElementType> SourceType::element_type() const {
  if (const std::optional<Scalar> scalar = scalar_of(*this)) return ElementType{*scalar};
  if (!element || element.getTag() != dwarf::DW_TAG_structure_type) return std::nullopt;
  const std::optional<ElementType> vector = vector_of(element);
  return vector && vector->width * size_of(vector->scalar) == size ? vector : std::nullopt;
}

SourceType type_of(llvm::DWARFDie entry) {
  SourceType type;
  for (unsigned depth = 0; depth < kMaxTypeDepth && !type.element; ++depth) {
    entry = type_entry(entry);
    if (!entry) break;
    const dwarf::Tag tag = entry.getTag();
    if (type.name.empty()) type.name = source_name_of(entry);
    type.is_const |= tag == dwarf::DW_TAG_const_type;
    if (tag == dwarf::DW_TAG_array_type) {
      for (const llvm::DWARFDie axis : children_of(entry, dwarf::DW_TAG_subrange_type))
        type.shape.push_back(length_of(axis));
      type.name.clear();
    } else if (tag != dwarf::DW_TAG_typedef && !is_qualifier(tag)) {
      type.element = entry;
      type.size = type.is_pointer() ? entry.getDwarfUnit()->getAddressByteSize()
                                    : dwarf::toUnsigned(entry.find(dwarf::DW_AT_byte_size), 0);
    }
  }
  if (type.size > kMaxBufferBytes) type.size = 0;
  if (type.name.empty() && !type.element) type.name = "void";
  if (type.name.empty()) type.name = type.is_pointer() ? "pointer" : "element";
  return type;
}

}  // namespace kernscope::core::emulator::ptx
