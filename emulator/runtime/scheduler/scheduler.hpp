#pragma once

#include "emulator/runtime/scheduler/thread_pool.hpp"
#include "emulator/runtime/state/launch_state.hpp"

namespace kernscope::core::emulator {

/// Groups alive at once: more than the largest GPUs hold.
inline constexpr std::uint64_t kMaxLiveGroups = 8192;

/// How many groups may be under way at once, while some wait for others.
std::uint64_t max_live_groups(const LaunchState& launch);

/// Gets the findings so far, while no group runs.
using Interlude = std::function<void(std::vector<Finding>)>;

/// Runs all groups of the launch. Fills in the outcome's output, findings and `completed`. A long launch that
/// has news pauses now and then for the interlude.
Outcome run_groups(const LaunchState& launch, ThreadPool& pool, const Interlude& interlude = {});

}  // namespace kernscope::core::emulator
