#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include <optional>
#include <string>

#include "model/types/array.hpp"
#include "model/types/element_type.hpp"

namespace kernscope::core::emulator::ptx {

/// A type, seen through its typedefs, qualifiers and array axes.
struct SourceType {
  Shape shape;             ///< An axis of unknown length is 0.
  llvm::DWARFDie element;  ///< Invalid for void.
  std::string name;        ///< The element's outermost typedef, or its own name.
  std::uint64_t size = 0;  ///< Of the element; 0 if unknown.
  bool is_const = false;

  /// References count too.
  [[nodiscard]] bool is_pointer() const;
  /// Of all elements; 0 if unknown.
  [[nodiscard]] std::uint64_t total_size() const;
  /// For numbers, enums, halves, and CUDA's vector structs that are laid out like OpenCL's vectors.
  [[nodiscard]] std::optional<ElementType> element_type() const;
};

/// The type of a variable, parameter or member, or what a pointer type points to.
SourceType type_of(llvm::DWARFDie entry);
/// The entry for that type, with its typedefs and qualifiers; invalid for void.
llvm::DWARFDie type_entry(llvm::DWARFDie entry);

/// LLVM's own iterator runs off the end of a list that has lost its terminator.
llvm::SmallVector<llvm::DWARFDie> children_of(llvm::DWARFDie parent, llvm::dwarf::Tag tag);
/// Of an array's axis; 0 if unknown.
std::uint64_t length_of(llvm::DWARFDie axis);

}  // namespace kernscope::core::emulator::ptx
