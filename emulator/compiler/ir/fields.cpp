#include "emulator/compiler/ir/fields.hpp"

#include <llvm/ADT/Sequence.h>
#include <llvm/IR/DerivedTypes.h>

#include <bit>

namespace kernscope::core::emulator {

bool FieldTable::add_fields(const Field& whole, Fields& fields) const {
  if (!whole.type->isAggregateType()) {
    fields.push_back(whole);
    return fields.size() <= kMostFields;
  }
  auto* record = llvm::dyn_cast<llvm::StructType>(whole.type);
  const std::uint64_t count =
      record != nullptr ? record->getNumElements() : whole.type->getArrayNumElements();
  return count <= kMostFields && llvm::all_of(llvm::seq<unsigned>(count), [&](unsigned index) {
           Field part = whole;
           part.type = record != nullptr ? record->getElementType(index) : whole.type->getArrayElementType();
           part.offset += record != nullptr ? layout_.getStructLayout(record)->getElementOffset(index)
                                            : index * layout_.getTypeAllocSize(part.type);
           part.path.push_back(index);
           return add_fields(part, fields);
         });
}

llvm::ArrayRef<Field> FieldTable::of(llvm::Type* type) {
  const auto [known, is_new] = plain_.try_emplace(type);
  if (is_new && !add_fields({0, type}, known->second)) known->second.clear();
  return known->second;
}

llvm::ArrayRef<Field> FieldTable::with_padding(llvm::Type* type) {
  const auto [known, is_new] = padded_.try_emplace(type);
  Fields& fields = known->second;
  if (!is_new || of(type).empty()) return fields;
  std::uint64_t end = 0;
  const auto pad_to = [&](std::uint64_t offset) {
    for (std::uint64_t size = 0; end < offset && fields.size() <= kMostFields; end += size) {
      size = std::bit_floor(std::min(offset - end, sizeof(std::uint64_t)));
      fields.push_back({end, llvm::Type::getIntNTy(type->getContext(), 8 * size)});
    }
  };
  for (const Field& field : of(type)) {
    pad_to(field.offset);
    fields.push_back(field);
    end += layout_.getTypeStoreSize(field.type);
  }
  pad_to(layout_.getTypeAllocSize(type));
  if (fields.size() > kMostFields) fields.clear();
  return fields;
}

FieldSet find_fields(llvm::ArrayRef<Field> whole, llvm::ArrayRef<Field> part, std::uint64_t offset) {
  FieldSet found = 0;
  for (const Field& field : part) {
    const auto* match =
        llvm::find_if(whole, [&](const Field& own) { return own.offset == offset + field.offset; });
    if (match == whole.end() || match->type != field.type) return 0;
    found |= FieldSet{1} << (match - whole.begin());
  }
  return found;
}

}  // namespace kernscope::core::emulator
