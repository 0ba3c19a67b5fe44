#pragma once

#include "tests/support/gtest/kernel_run.hpp"

namespace kernscope::core::test {

inline constexpr Checks kMemoryChecks{.races = false, .uninit = false};

/// On one thread, so that the order of groups is the same.
KernelRun run_in_lanes(const LaunchPlan& plan, unsigned lanes, const Checks& checks = {});

/// Expects the findings, output and bits of the scalar run at each width. Returns the run at the last.
KernelRun expect_same_as_scalar(const LaunchPlan& plan, const std::vector<unsigned>& widths,
                                const Checks& checks = {});

/// The same at 4, 16 and 8 lanes, and for CUDA at 32.
KernelRun expect_same_in_lanes(const LaunchPlan& plan, const Checks& checks = {});

/// Of the last launch.
std::vector<unsigned> lanes_of_regions(const KernelRun& run);

}  // namespace kernscope::core::test
