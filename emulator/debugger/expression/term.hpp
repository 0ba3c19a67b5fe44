#pragma once

#include <functional>

#include "emulator/debugger/replay/viewpoint.hpp"

// An expression is checked once, into closures, so that a condition is cheap for each of a million
// work-items.
namespace kernscope::core::emulator::debug {

using Kind = DebugType::Kind;

/// A scalar, or a component of a vector. An integer is extended by its sign; a float is held as a double.
struct Datum {
  std::uint64_t bits = 0;
  Written written = Written::Wholly;

  static Datum of(double value, Written written = Written::Wholly) {
    return {std::bit_cast<std::uint64_t>(value), written};
  }
  [[nodiscard]] double real() const { return std::bit_cast<double>(bits); }
  [[nodiscard]] bool is_written() const { return written == Written::Wholly; }
};

/// A part of an expression. A scalar takes no notice of the component.
struct Term {
  const DebugType* type = nullptr;
  std::function<Datum(const Viewpoint&, unsigned component)> value;  ///< For scalars and vectors.
  std::function<Place(const Viewpoint&, unsigned component)> place;  ///< For what is stored somewhere.
  const DebugType::Field* bit_field = nullptr;
  bool is_const = false;

  [[nodiscard]] unsigned components() const {
    return type->kind == DebugType::Kind::Vector ? static_cast<unsigned>(type->count) : 1;
  }
  /// Itself, if it is no vector.
  [[nodiscard]] const DebugType& component_type() const {
    return type->kind == DebugType::Kind::Vector ? *type->element : *type;
  }
};

Datum decode(Scalar scalar, const std::byte* from);
void encode(Scalar scalar, const Datum& datum, std::byte* to);
/// As a C cast does, except that floats saturate.
Datum convert(Datum datum, Scalar from, Scalar to);
bool is_true(const Datum& datum, Scalar scalar);

Term constant_term(const DebugType& type, Datum datum);
/// What starts at `start`. A reference stands for what it refers to.
Term stored_term(const DebugType& type, std::function<Place(const Viewpoint&)> start, bool is_const = false);

// Each of these throws InputError if the types do not allow it.
Term element_of(TypeTable& types, const Term& array, const Term& index);
Term member_of(TypeTable& types, const Term& record, std::string_view name);
Term dereferenced(TypeTable& types, const Term& pointer);
Term address_of(TypeTable& types, const Term& stored);
/// An array becomes a pointer to its start; anything else stays.
Term decayed(TypeTable& types, const Term& term);
/// gdb's `first@count`.
Term repeated(TypeTable& types, const Term& first, std::uint64_t count);
/// The record's fields, with those of its bases and anonymous members.
std::vector<DebugType::Field> named_fields(const DebugType& record);
/// ".x" or ".sa"
std::string component_name(const DebugType& vector, unsigned component);

}  // namespace kernscope::core::emulator::debug
