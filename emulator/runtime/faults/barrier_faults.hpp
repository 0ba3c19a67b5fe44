#pragma once

#include <cstdint>

namespace kernscope::core::emulator {

class Group;

// For a barrier that the group is about to pass, as it would on a GPU.

/// Reports work-items that disagree on its flags or iterations. Returns the flags that all gave.
std::uint32_t check_barrier_words(Group& group, std::uint32_t point);

/// Warns of threads that have gone round it, done other work, and ended.
void check_skipped_barrier(Group& group, std::uint32_t point);

}  // namespace kernscope::core::emulator
