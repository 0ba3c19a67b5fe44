#pragma once

#include <cstdint>
#include <deque>
#include <memory>
#include <string>
#include <vector>

#include "model/types/element_type.hpp"

namespace kernscope::core::emulator {

/// A type of the source language, whichever that is. A typedef is a copy with another name.
struct DebugType {
  enum class Kind : std::uint8_t { Void, Number, Bool, Enum, Pointer, Reference, Vector, Array, Record };

  struct Field {
    std::string name;  ///< Empty for a base class or an anonymous union, whose fields count as the record's.
    const DebugType* type = nullptr;
    std::uint64_t offset = 0;
    // For a bit-field, counted from the lowest bit of the number at `offset`.
    unsigned first_bit = 0;
    unsigned bits = 0;
  };

  struct Enumerator {
    std::string name;
    std::int64_t value = 0;
  };

  Kind kind = Kind::Void;
  std::string name = "void";
  std::uint64_t size = 0;
  Scalar scalar = Scalar::U64;  ///< How it is stored, or each of its components.
  const DebugType* element = nullptr;
  std::uint64_t count = 0;  ///< Of components or elements; 0 if an array's length is not declared.
  bool is_const = false;
  /// Shared, because a record's typedef is copied while its fields are still being read.
  std::shared_ptr<std::vector<Field>> fields;
  std::vector<Enumerator> enumerators;

  [[nodiscard]] bool is_scalar() const { return kind >= Kind::Number && kind <= Kind::Pointer; }
};

/// Null unless it is a pointer or a reference.
inline const DebugType* pointee_of(const DebugType& type) {
  return type.kind == DebugType::Kind::Pointer || type.kind == DebugType::Kind::Reference ? type.element
                                                                                          : nullptr;
}

/// Owns types, which keep their addresses.
class TypeTable {
 public:
  DebugType& add(DebugType type = {}) { return types_.emplace_back(std::move(type)); }
  /// Under its OpenCL name, unless another is given.
  const DebugType& number(Scalar scalar, std::string name = "");
  const DebugType& boolean();
  const DebugType& pointer_to(const DebugType& element);
  const DebugType& reference_to(const DebugType& element);
  const DebugType& vector_of(const DebugType& component, std::uint64_t count);
  const DebugType& array_of(const DebugType& element, std::uint64_t count);
  const DebugType& constant(const DebugType& type);
  const DebugType& renamed(const DebugType& type, std::string name);
  const DebugType& of(const ElementType& element);

  [[nodiscard]] const std::deque<DebugType>& all() const { return types_; }

 private:
  std::deque<DebugType> types_;
};

/// The type for a DWARF base type's encoding and size. One that no Scalar holds becomes an array of bytes.
const DebugType& base_type(TypeTable& types, std::string name, unsigned encoding, std::uint64_t size);

/// The integer of that many bytes; a byte if there is none.
Scalar integer_of_size(std::uint64_t size, bool is_signed);

}  // namespace kernscope::core::emulator
