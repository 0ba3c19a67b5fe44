#pragma once

#include <llvm/IR/DataLayout.h>

#include <map>

namespace kernscope::core::emulator {

/// A scalar or a vector within a small struct or array, or the whole of any other type.
struct Field {
  std::uint64_t offset;
  llvm::Type* type;
  llvm::SmallVector<unsigned, 2> path;  ///< As `extractvalue` takes it.
};

/// In the order of their offsets.
using Fields = llvm::SmallVector<Field, 4>;
/// A bit for each.
using FieldSet = std::uint64_t;
inline constexpr std::size_t kMostFields = 32;

/// Both lists are empty for a type with more than kMostFields.
class FieldTable {
 public:
  explicit FieldTable(const llvm::DataLayout& layout) : layout_(layout) {}

  llvm::ArrayRef<Field> of(llvm::Type* type);
  /// Integers stand for the padding, so every byte is in a field.
  llvm::ArrayRef<Field> with_padding(llvm::Type* type);

 private:
  bool add_fields(const Field& whole, Fields& fields) const;

  const llvm::DataLayout& layout_;
  std::map<llvm::Type*, Fields> plain_;
  std::map<llvm::Type*, Fields> padded_;
};

/// Where `part` lies in `whole` if it is put at `offset`. None unless each field meets one of its own type.
FieldSet find_fields(llvm::ArrayRef<Field> whole, llvm::ArrayRef<Field> part, std::uint64_t offset);

}  // namespace kernscope::core::emulator
