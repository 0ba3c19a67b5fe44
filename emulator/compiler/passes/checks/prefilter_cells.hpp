#pragma once

#include "emulator/compiler/passes/common/access.hpp"
#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// An access to exactly one granule.
struct CellUpdate {
  Space space;
  std::uint64_t kind;  ///< A pre-filter kind.
  unsigned granule_shift;
};

/// The function (state, item, object, position, mask) that updates the race pre-filter's cell, or with
/// several lanes, those of the mask from there on. A local position counts from the start of local memory.
llvm::Function* cell_updater(Kernel& kernel, const CellUpdate& update, unsigned lanes);

/// Puts the race pre-filter's code before an access. The common cases are inline twins of
/// runtime/races/race_prefilter.cpp, which handles the rest.
void emit_prefilter(Kernel& kernel, const Access& access, unsigned local_granule_shift);

}  // namespace kernscope::core::emulator
