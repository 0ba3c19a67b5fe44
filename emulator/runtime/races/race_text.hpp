#pragma once

#include "emulator/runtime/races/race_rules.hpp"
#include "emulator/runtime/state/fault_log.hpp"

namespace kernscope::core::emulator {

struct Race {
  struct Fence {
    std::uint32_t site;
    std::uint64_t group;
  };

  Record earlier;
  Record later;
  const Object* object;  ///< As the later access names it.
  std::uint64_t offset;  ///< Of the first byte that both touch.
  RaceCause cause;
  // The last that the later access's group had passed.
  std::uint32_t barrier_site = 0;
  std::uint32_t barrier_flags = 0;
  std::optional<Fence> narrow_fence;  ///< The last fence of either group, if it does not reach the other.
};

/// Reports the race at its write, with the other access and what would mend it.
void report_race(const LaunchState& launch, FaultLog& faults, const Race& race);

}  // namespace kernscope::core::emulator
