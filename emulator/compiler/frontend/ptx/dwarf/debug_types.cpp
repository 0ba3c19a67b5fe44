#include "emulator/compiler/frontend/ptx/dwarf/debug_types.hpp"

#include "emulator/compiler/frontend/ptx/dwarf/debug_info.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/source_type.hpp"

namespace kernscope::core::emulator::ptx {
namespace {

using Kind = DebugType::Kind;

constexpr unsigned kMaxDepth = 256;

std::uint64_t number_of(llvm::DWARFDie entry, dwarf::Attribute attribute) {
  return dwarf::toUnsigned(entry.find(attribute), 0);
}

/// DWARF 2 gives it as the expression DW_OP_plus_uconst N.
std::uint64_t offset_of(llvm::DWARFDie member) {
  const std::optional<llvm::DWARFFormValue> location = member.find(dwarf::DW_AT_data_member_location);
  const auto expression = location ? location->getAsBlock() : std::nullopt;
  if (!expression) return dwarf::toUnsigned(location, 0);
  std::uint64_t at = 1;
  return llvm::DataExtractor(*expression, true, sizeof(std::uint64_t)).getULEB128(&at);
}

}  // namespace

const DebugType& TypeReader::type_of(llvm::DWARFDie entry) { return read(type_entry(entry)); }

const DebugType& TypeReader::read(llvm::DWARFDie type) {
  if (!type || depth_ > kMaxDepth) return types_.add();
  if (const auto known = known_.find(type.getOffset()); known != known_.end()) return *known->second;
  ++depth_;
  const DebugType& result = convert(type);
  --depth_;
  known_[type.getOffset()] = &result;
  return result;
}

const DebugType& TypeReader::convert(llvm::DWARFDie type) {
  switch (type.getTag()) {
    case dwarf::DW_TAG_base_type:
      return base_type(types_, source_name_of(type), number_of(type, dwarf::DW_AT_encoding),
                       number_of(type, dwarf::DW_AT_byte_size));
    case dwarf::DW_TAG_typedef: return types_.renamed(type_of(type), source_name_of(type));
    case dwarf::DW_TAG_const_type: return types_.constant(type_of(type));
    case dwarf::DW_TAG_volatile_type:
    case dwarf::DW_TAG_restrict_type: return type_of(type);
    case dwarf::DW_TAG_pointer_type: return types_.pointer_to(type_of(type));
    case dwarf::DW_TAG_reference_type:
    case dwarf::DW_TAG_rvalue_reference_type: return types_.reference_to(type_of(type));
    case dwarf::DW_TAG_enumeration_type: return read_enum(type);
    case dwarf::DW_TAG_structure_type:
    case dwarf::DW_TAG_class_type:
    case dwarf::DW_TAG_union_type: return read_record(type);
    case dwarf::DW_TAG_array_type: {
      const DebugType* array = &type_of(type);
      const auto axes = children_of(type, dwarf::DW_TAG_subrange_type);
      for (const llvm::DWARFDie axis : llvm::reverse(axes)) array = &types_.array_of(*array, length_of(axis));
      return *array;
    }
    default: return types_.add();
  }
}

const DebugType& TypeReader::read_enum(llvm::DWARFDie type) {
  const SourceType plain{.element = type, .size = number_of(type, dwarf::DW_AT_byte_size)};
  const Scalar scalar = plain.element_type().value_or(ElementType{Scalar::I32}).scalar;
  DebugType& result = types_.add({Kind::Enum, source_name_of(type), size_of(scalar), scalar});
  for (const llvm::DWARFDie enumerator : children_of(type, dwarf::DW_TAG_enumerator)) {
    result.enumerators.push_back(
        {source_name_of(enumerator), dwarf::toSigned(enumerator.find(dwarf::DW_AT_const_value), 0)});
  }
  return result;
}

DebugType::Field TypeReader::read_field(llvm::DWARFDie member) {
  DebugType::Field field{source_name_of(member), &type_of(member), offset_of(member)};
  const std::uint64_t bits = number_of(member, dwarf::DW_AT_bit_size);
  // DWARF 2 counts from the highest bit.
  const std::uint64_t above = number_of(member, dwarf::DW_AT_bit_offset);
  if (bits != 0 && field.type->is_scalar() && std::max(bits, above) <= 64 &&
      bits + above <= 8 * field.type->size) {
    field.bits = bits;
    field.first_bit = 8 * field.type->size - above - bits;
  }
  return field;
}

const DebugType& TypeReader::read_record(llvm::DWARFDie type) {
  const std::string name = source_name_of(type);
  const SourceType plain{.element = type, .size = number_of(type, dwarf::DW_AT_byte_size)};
  // A 3-vector of CUDA's has no fourth component.
  if (const auto element = plain.element_type(); element && element->size() == plain.size)
    return types_.renamed(types_.of(*element), name);

  DebugType& record = types_.add({.kind = Kind::Record,
                                  .name = name.empty() ? "struct {...}" : name,
                                  .size = plain.size,
                                  .fields = std::make_shared<std::vector<DebugType::Field>>()});
  known_[type.getOffset()] = &record;  // It may point to itself.
  for (const dwarf::Tag tag : {dwarf::DW_TAG_inheritance, dwarf::DW_TAG_member}) {
    for (const llvm::DWARFDie member : children_of(type, tag)) {
      if (member.find(dwarf::DW_AT_declaration) || member.find(dwarf::DW_AT_external)) continue;
      DebugType::Field field = read_field(member);
      // NVIDIA's compiler makes a base class a member with a name like this.
      if (field.name.starts_with("__b_")) field.name.clear();
      if (field.type->fields != record.fields) record.fields->push_back(std::move(field));
    }
  }
  return record;
}

}  // namespace kernscope::core::emulator::ptx
