#pragma once

#include "emulator/runtime/scheduler/thread_pool.hpp"
#include "emulator/runtime/state/launch_state.hpp"

namespace kernscope::core::emulator {

/// Groups alive at once: more than the largest GPUs hold.
inline constexpr std::uint64_t kMaxLiveGroups = 8192;

/// How many groups may be under way at once, while some wait for others.
std::uint64_t max_live_groups(const LaunchState& launch);

/// Runs all groups of the launch. Fills in the outcome's output, findings and `completed`.
Outcome run_groups(const LaunchState& launch, ThreadPool& pool);

}  // namespace kernscope::core::emulator
