#include "emulator/compiler/frontend/opencl/debug_types.hpp"

#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Dwarf.h>
#include <llvm/IR/Constants.h>

#include "model/types/image.hpp"

namespace kernscope::core::emulator::opencl {
namespace {

namespace dwarf = llvm::dwarf;
using Kind = DebugType::Kind;

/// By the NVPTX target's DWARF address classes.
std::string qualifier_of(const llvm::DIDerivedType& pointer) {
  switch (pointer.getDWARFAddressSpace().value_or(0)) {
    case 4: return "constant ";
    case 5: return "global ";
    case 8: return "local ";
    default: return "";
  }
}

std::string tagged_name(std::string_view keyword, const llvm::DIType& type) {
  return std::string(keyword) + ' ' + (type.getName().empty() ? "{...}" : type.getName().str());
}

/// Clang calls it a pointer, but it holds the settings themselves.
DebugType sampler_type() {
  DebugType type{.kind = Kind::Enum, .name = "sampler_t", .size = sizeof(std::uint64_t)};
  constexpr std::uint32_t kSettings = 0x40;
  for (std::uint32_t bits = 0; bits < kSettings; ++bits)
    type.enumerators.push_back({llvm::join(Sampler::from_bits(bits).words(), "|"), bits});
  return type;
}

}  // namespace

const DebugType& TypeReader::read(const llvm::DIType* type) {
  if (const DebugType* known = known_.lookup(type)) return *known;
  const DebugType* result = nullptr;
  if (const auto* basic = llvm::dyn_cast_or_null<llvm::DIBasicType>(type)) {
    result = &base_type(types_, basic->getName().str(), basic->getEncoding(), basic->getSizeInBits() / 8);
  } else if (const auto* derived = llvm::dyn_cast_or_null<llvm::DIDerivedType>(type)) {
    result = &read_derived(*derived);
  } else if (const auto* composite = llvm::dyn_cast_or_null<llvm::DICompositeType>(type)) {
    switch (composite->getTag()) {
      case dwarf::DW_TAG_array_type: result = &read_array(*composite); break;
      case dwarf::DW_TAG_enumeration_type: result = &read_enum(*composite); break;
      default: result = &read_record(*composite);
    }
  } else {
    result = &types_.add();
  }
  known_[type] = result;
  return *result;
}

const DebugType& TypeReader::read_derived(const llvm::DIDerivedType& type) {
  const DebugType& base = read(type.getBaseType());
  switch (type.getTag()) {
    case dwarf::DW_TAG_typedef: return types_.renamed(base, type.getName().str());
    case dwarf::DW_TAG_const_type: return types_.constant(base);
    case dwarf::DW_TAG_pointer_type: {
      if (base.name == "struct opencl_sampler_t") return types_.add(sampler_type());
      const DebugType& pointer = types_.pointer_to(base);
      // Such as "struct opencl_image2d_ro_t".
      if (llvm::StringRef name = base.name;
          name.starts_with("struct opencl_image") && name.consume_front("struct opencl_"))
        return types_.renamed(pointer, name.drop_back(std::size("ro_t") - 1).str() + 't');
      return types_.renamed(pointer, qualifier_of(type) + pointer.name);
    }
    default: return base;
  }
}

const DebugType& TypeReader::read_array(const llvm::DICompositeType& type) {
  const DebugType* result = &read(type.getBaseType());
  const llvm::DINodeArray axes = type.getElements();
  for (unsigned axis = axes.size(); axis-- > 0;) {
    const auto* length = llvm::cast<llvm::DISubrange>(axes[axis])->getCount().dyn_cast<llvm::ConstantInt*>();
    const std::uint64_t count = length != nullptr && !length->isNegative() ? length->getZExtValue() : 0;
    result = type.isVector() ? &types_.vector_of(*result, count) : &types_.array_of(*result, count);
  }
  return *result;
}

const DebugType& TypeReader::read_enum(const llvm::DICompositeType& type) {
  const DebugType& base = read(type.getBaseType());
  DebugType& result = types_.add({Kind::Enum, tagged_name("enum", type), base.size, base.scalar});
  for (const llvm::DINode* node : type.getElements()) {
    const auto* enumerator = llvm::cast<llvm::DIEnumerator>(node);
    const llvm::APInt& value = enumerator->getValue();
    result.enumerators.push_back(
        {enumerator->getName().str(),
         enumerator->isUnsigned() ? static_cast<std::int64_t>(value.getZExtValue()) : value.getSExtValue()});
  }
  return result;
}

const DebugType& TypeReader::read_record(const llvm::DICompositeType& type) {
  DebugType& record =
      types_.add({.kind = Kind::Record,
                  .name = tagged_name(type.getTag() == dwarf::DW_TAG_union_type ? "union" : "struct", type),
                  .size = type.getSizeInBits() / 8,
                  .fields = std::make_shared<std::vector<DebugType::Field>>()});
  known_[&type] = &record;  // It may point to itself.
  for (const llvm::DINode* node : type.getElements()) {
    const auto* member = llvm::dyn_cast<llvm::DIDerivedType>(node);
    if (member == nullptr || member->getTag() != dwarf::DW_TAG_member) continue;
    record.fields->push_back(
        {member->getName().str(), &read(member->getBaseType()), member->getOffsetInBits() / 8});
  }
  return record;
}

}  // namespace kernscope::core::emulator::opencl
