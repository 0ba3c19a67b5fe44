#pragma once

#include <llvm/ADT/StringMap.h>
#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Support/MemoryBuffer.h>

#include <memory>
#include <vector>

#include "model/languages/ptx/syntax.hpp"

namespace kernscope::core::emulator::ptx {

namespace dwarf = llvm::dwarf;

/// A module's DWARF, open for reading. It refers to the module, and never reports damage.
///
/// PTX symbols have no addresses, so each mention of one in the DWARF is given a number as its address.
class DebugInfo {
 public:
  explicit DebugInfo(const core::ptx::Module& module);

  /// None if the entries of any are damaged, as units can refer to each other.
  [[nodiscard]] const std::vector<llvm::DWARFUnit*>& units() const { return units_; }
  /// The variable, function or label that an address stands for; null if there is none.
  [[nodiscard]] const core::ptx::Relocation* symbol_at(std::uint64_t address) const;
  /// The symbol in an entry's address attribute; empty if there is none.
  [[nodiscard]] std::string label(llvm::DWARFDie entry, llvm::dwarf::Attribute which) const;
  /// Where an entry is declared; empty if it does not say.
  [[nodiscard]] SourceLocation where(llvm::DWARFDie entry) const;

 private:
  std::uint64_t resolve(const core::ptx::Relocation& pointer);

  const core::ptx::Module& module_;
  std::vector<const core::ptx::Relocation*> symbols_;
  llvm::StringMap<std::unique_ptr<llvm::MemoryBuffer>> sections_;
  std::unique_ptr<llvm::DWARFContext> context_;
  std::vector<llvm::DWARFUnit*> units_;
};

/// An entry's name as the source spells it; empty if it has none.
std::string source_name_of(llvm::DWARFDie entry);

}  // namespace kernscope::core::emulator::ptx
