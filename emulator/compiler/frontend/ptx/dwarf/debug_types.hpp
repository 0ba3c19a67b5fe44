#pragma once

#include <llvm/DebugInfo/DWARF/DWARFDie.h>

#include <map>

#include "emulator/abi/debug_type.hpp"

namespace kernscope::core::emulator::ptx {

/// Turns DWARF types into the debugger's. One that is damaged becomes void.
class TypeReader {
 public:
  explicit TypeReader(TypeTable& types) : types_(types) {}

  const DebugType& read(llvm::DWARFDie type);
  /// The type of a variable, parameter or member.
  const DebugType& type_of(llvm::DWARFDie entry);

 private:
  const DebugType& convert(llvm::DWARFDie type);
  const DebugType& read_enum(llvm::DWARFDie type);
  const DebugType& read_record(llvm::DWARFDie type);
  DebugType::Field read_field(llvm::DWARFDie member);

  TypeTable& types_;
  std::map<std::uint64_t, const DebugType*> known_;  ///< By offset.
  unsigned depth_ = 0;
};

}  // namespace kernscope::core::emulator::ptx
