#pragma once

// A private variable is plain if no access to it can have a fault: each is to whole fields, at a constant
// offset, within the variable's life, and reads only what has been written on every path. It needs no check.

#include <llvm/ADT/MapVector.h>
#include <llvm/IR/IntrinsicInst.h>

#include "emulator/compiler/ir/fields.hpp"

namespace kernscope::core::emulator {

class PlainVariables {
 public:
  /// What one block does to a variable.
  struct Visit {
    const llvm::BasicBlock* block = nullptr;
    FieldSet needs = 0;    ///< At its start.
    FieldSet gives = 0;    ///< At its end.
    bool forgets = false;  ///< It starts or ends a life, so nothing else comes through.
  };

  struct Variable {
    llvm::ArrayRef<Field> fields;  ///< With the padding.
    std::uint64_t size = 0;
    bool is_plain = true;
    bool has_lives = false;
    llvm::SmallVector<Visit, 1> visits;
    std::size_t first_field = 0;  ///< Its number in SSA; the others follow.
  };

  struct Place {
    Variable* variable = nullptr;
    std::uint64_t offset = 0;

    [[nodiscard]] bool is_plain() const { return variable != nullptr && variable->is_plain; }
    /// The fields from here on, counted from here. None if the range cuts through one.
    [[nodiscard]] Fields fields(std::uint64_t size) const;
  };

  PlainVariables(llvm::Function& function, FieldTable& fields);

  /// It has no variable unless the address is one plus constants.
  Place place_of(llvm::Value* address);

  llvm::MapVector<llvm::AllocaInst*, Variable> all;

 private:
  bool allows(const llvm::Use& use, const Place& place);
  FieldSet fields_touched(const llvm::Use& use, const Place& place);

  FieldTable& fields_;
};

}  // namespace kernscope::core::emulator
