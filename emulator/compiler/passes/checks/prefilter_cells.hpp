#pragma once

#include "emulator/compiler/passes/common/access.hpp"
#include "emulator/compiler/passes/common/kernel.hpp"

namespace kernscope::core::emulator {

/// Where a lane's granules are, given lane 0's position.
enum class LanePattern : std::uint8_t {
  Consecutive,
  Broadcast,  ///< At that position. Only in local memory.
  Butterfly,  ///< At position ^ lane * size, as in tile[i ^ j]. All are active, with one granule each.
};

/// An access to whole granules, by one work-item or by the lanes of a vector.
struct CellUpdate {
  Domain domain;
  std::uint64_t marks;  ///< With none, it only has the buffer's contents saved.
  unsigned granule_shift;
  unsigned granules;  ///< For each work-item.
  bool has_warp_epochs;
  bool is_cached;         ///< It conflicts with any earlier write.
  bool is_joint = false;  ///< For all lanes at once.
  LanePattern pattern = LanePattern::Consecutive;
};

/// The function (state, item, site, object, position, mask) that updates the race pre-filter's cells. A local
/// position counts from the start of local memory.
/// A joint one is only declared, since the number of lanes depends on the local size.
llvm::Function* cell_updater(llvm::Module& module, const CellUpdate& update);
void define_joint_updaters(llvm::Module& module, unsigned lanes);

/// Puts the race pre-filter's code before an access. The common cases are inline twins of
/// runtime/races/race_prefilter.cpp, which handles the rest.
void emit_prefilter(Kernel& kernel, const Access& access, const RaceChecks& checks, bool may_race);

}  // namespace kernscope::core::emulator
