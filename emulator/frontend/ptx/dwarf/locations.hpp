#pragma once

#include <optional>
#include <string>
#include <vector>

#include "emulator/frontend/ptx/dwarf/debug_info.hpp"

namespace kernscope::emulator::ptx {

/// Somewhere that holds the whole of a source variable.
struct Place {
  std::string symbol;
  std::optional<std::uint64_t> offset;  ///< Left out if the symbol is a register.
};

/// Every place that a variable or parameter has during its life.
std::vector<Place> places_of(llvm::DWARFDie variable, const DebugInfo& debug_info);

}  // namespace kernscope::emulator::ptx
