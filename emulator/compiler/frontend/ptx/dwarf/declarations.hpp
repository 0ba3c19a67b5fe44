#pragma once

#include <map>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "emulator/abi/debug_type.hpp"
#include "emulator/abi/kernel_layout.hpp"
#include "model/languages/ptx/syntax.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core::emulator::ptx {

/// What the DWARF of a -G build says about the source's names and types. Keys are PTX symbols.
struct SourceDeclarations {
  struct Local {
    Declaration declaration;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    const DebugType* type = nullptr;
    // The labels around the code of its block; empty if it lives as long as its function.
    std::string scope_start;
    std::string scope_end;
  };

  struct FunctionTypes {
    std::vector<const DebugType*> parameters;
    /// What pointer variables point to, by register; null if a register is several that disagree.
    std::map<std::string, const DebugType*> pointees;
  };

  /// What its depot holds.
  [[nodiscard]] std::span<const Local> locals_of(const core::ptx::Function& function) const;

  std::map<std::string, Declaration> variables;                         ///< Global, constant and shared.
  std::map<std::string, std::vector<Local>> depots;                     ///< What each __local_depot holds.
  std::map<std::string, std::vector<Parameter>> parameters;             ///< By kernel.
  std::map<std::string, std::map<std::string, Declaration>> registers;  ///< By function, then by register.

  // Only of the user's own code.
  std::shared_ptr<TypeTable> types = std::make_shared<TypeTable>();
  std::map<std::string, const DebugType*> variable_types;
  std::map<std::string, FunctionTypes> function_types;
};

/// Empty if the module has no DWARF. Whatever is damaged or not understood is left out.
SourceDeclarations read_declarations(const core::ptx::Module& module);

}  // namespace kernscope::core::emulator::ptx
