#pragma once

#include <vector>

#include "emulator/compiler/frontend/ptx/dwarf/debug_info.hpp"
#include "emulator/compiler/frontend/ptx/dwarf/place.hpp"

namespace kernscope::core::emulator::ptx {

/// Every place that a variable or parameter has during its life.
std::vector<Place> places_of(llvm::DWARFDie variable, const DebugInfo& debug_info);

/// For a DW_AT_const_value.
Place constant_place(const llvm::DWARFFormValue& value);

}  // namespace kernscope::core::emulator::ptx
