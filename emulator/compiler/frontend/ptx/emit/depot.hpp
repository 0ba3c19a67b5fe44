#pragma once

#include <map>
#include <optional>
#include <set>
#include <vector>

#include "emulator/compiler/frontend/ptx/dwarf/declarations.hpp"
#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"

namespace kernscope::core::emulator::ptx {

/// NVIDIA's compiler keeps all of a function's private variables in one array, at constant offsets from %SP
/// and %SPL. This takes it apart again, so that each has bounds of its own.
class Depot {
 public:
  /// Nothing unless the function uses its depot only in the compiler's ways.
  static std::optional<Depot> split(const Function& function, const SourceDeclarations& declarations,
                                    Builder& entry);

  /// Whether it only sets %SP or %SPL.
  static bool is_set_up_by(const Instruction& instruction);
  /// The variable whose address `add d, %SP, N` takes, or null.
  [[nodiscard]] llvm::Value* variable_taken_by(const Instruction& instruction) const;
  /// The variable at that offset, if its address is ever taken; else null.
  [[nodiscard]] llvm::Value* addressed_variable(std::uint64_t offset) const;
  /// A pointer for `[%SP+N]`; null for any other operand.
  llvm::Value* pointer_to(Builder& builder, const Operand& address) const;

 private:
  std::map<std::uint64_t, llvm::AllocaInst*> variables_;  ///< By offset.
  std::set<std::uint64_t> addressed_;
};

}  // namespace kernscope::core::emulator::ptx
