#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace kernscope::core::exec {

/// The helper that gives waiting launches their turns. It never sleeps for good, but keeps out of a close
/// watch's way.
inline constexpr const char* kTurnGiverName = "kernscope-turn";

enum class Helpers : std::uint8_t { Ignored, Awaited };

/// If every other thread sleeps until one of this process wakes it, how many there are.
std::optional<int> count_sleeping_threads(Helpers helpers);
bool is_helper_thread();
/// Whether a thread sleeps on a lock, a condition or the like, other than this one.
bool waits_for_another(pid_t thread, const void* lock);

}  // namespace kernscope::core::exec
