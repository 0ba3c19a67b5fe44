#pragma once

#include <cstdint>
#include <vector>

#include "emulator/runtime/state/launch_state.hpp"
#include "model/findings/finding.hpp"

// Findings about where work-items stand.
namespace kernscope::core::emulator {

void report_traps(Group& group);

/// The group's work-items stand at different barriers or collectives, or some have returned.
void report_divergence(Group& group);

/// The launch was stopped or is deadlocked. `unfinished` are the groups that had started.
Finding describe_hang(const LaunchState& launch, std::vector<const Group*> unfinished, std::uint64_t finished,
                      bool deadlocked);

}  // namespace kernscope::core::emulator
