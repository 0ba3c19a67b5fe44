#pragma once

#include <map>
#include <string>
#include <vector>

#include "emulator/ir/kernel_layout.hpp"
#include "model/ptx/syntax.hpp"
#include "model/signature.hpp"

namespace kernscope::emulator::ptx {

/// What the DWARF of a -G build says about the source's names and types. Keys are PTX symbols.
struct SourceDeclarations {
  struct Local {
    Declaration declaration;
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
  };

  std::map<std::string, Declaration> variables;                         ///< Global, constant and shared.
  std::map<std::string, std::vector<Local>> depots;                     ///< What each __local_depot holds.
  std::map<std::string, std::vector<Parameter>> parameters;             ///< By kernel.
  std::map<std::string, std::map<std::string, Declaration>> registers;  ///< By function, then by register.
};

/// Empty if the module has no DWARF. Whatever is damaged or not understood is left out.
SourceDeclarations read_declarations(const kernscope::ptx::Module& module);

}  // namespace kernscope::emulator::ptx
