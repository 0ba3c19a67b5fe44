#pragma once

#include <algorithm>

#include "tests/support/twins.hpp"

namespace kernscope::core::test {

/// Whether the results came from the exact detector's run on one thread. The run must show its lanes.
inline bool was_exact(const KernelRun& run) {
  const auto& regions = run.report.launches.at(0).regions;
  EXPECT_THAT(regions, Not(IsEmpty()));
  return std::ranges::any_of(
      regions, [](const RegionLanes& region) { return region.reason.find("exact") != std::string::npos; });
}

}  // namespace kernscope::core::test
