#pragma once

#include <llvm/IR/Module.h>

#include <map>
#include <string>
#include <vector>

#include "emulator/compiler/frontend/ptx/dwarf/declarations.hpp"
#include "emulator/compiler/frontend/ptx/emit/emitter.hpp"
#include "emulator/compiler/frontend/ptx/emit/source_lines.hpp"
#include "emulator/compiler/ir/program_ir.hpp"
#include "model/findings/finding_text.hpp"

namespace kernscope::core::emulator::ptx {

/// A parameter is passed as 64-bit words, so that pointers in it stay visible.
inline constexpr std::uint64_t kWordBytes = 8;
std::uint64_t word_count(const Variable& parameter);

/// A kernel gets such a parameter by its address, and any other by value.
inline bool is_aggregate(const Variable& parameter) {
  return parameter.size > kWordBytes || !parameter.shape.empty();
}

/// The module's variables and functions, and what they are in the IR.
class ModuleScope {
 public:
  struct Global {
    const Variable* variable = nullptr;
    llvm::GlobalVariable* memory = nullptr;  ///< Null for a texture or a surface.
  };
  struct Callee {
    const Function* source = nullptr;
    llvm::Function* function = nullptr;
    std::uint64_t address = 0;
  };

  /// Declares everything, and adds the variables to `program`.
  ModuleScope(const Module& module, const SourceDeclarations& declarations, ProgramIR& program);

  [[nodiscard]] const Global* find_variable(const std::string& name) const;
  [[nodiscard]] const Callee* find_function(const std::string& name) const;
  /// For a variable that a function declares and that outlives the call.
  [[nodiscard]] Global global_of(const Variable& variable) const { return by_declaration_.at(&variable); }
  /// The functions whose addresses are taken.
  [[nodiscard]] const std::vector<const Callee*>& pointer_targets() const { return pointer_targets_; }
  [[nodiscard]] Declaration describe(const Variable& variable) const;

  /// The shared memory that the driver sets aside, in which cooperative groups of several warps meet.
  llvm::GlobalVariable* reserved_shared();
  llvm::GlobalVariable* environment_registers();

  const Module& module;
  const SourceDeclarations& declarations;
  ProgramIR& program;
  SourceLines lines;
  core::SourceLines texts;
  std::map<const DebugType::Field*, std::size_t> member_indices;  ///< Among the program's.

 private:
  /// A variable that the hardware has and no module declares, made on first use.
  llvm::GlobalVariable* implicit(std::string_view name, StateSpace space, std::uint64_t bytes);
  void declare_function(const Function& function);
  void resolve_alias(const Function& alias);
  Global declare_variable(const Variable& variable);
  void relocate(const Variable& variable, ProgramVariable& memory) const;

  std::map<std::string, Global> variables_;
  std::map<const Variable*, Global> by_declaration_;
  std::map<std::string, Callee> functions_;
  std::vector<const Callee*> pointer_targets_;
  llvm::GlobalVariable* dynamic_shared_ = nullptr;
  std::map<std::string_view, Variable> implicit_;
};

}  // namespace kernscope::core::emulator::ptx
