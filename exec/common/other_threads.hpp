#pragma once

#include <sys/types.h>

#include <cstdint>
#include <optional>

namespace kernscope::core::exec {

/// A helper that may wake by itself, but then takes the gate first, which ends a close watch.
inline constexpr const char* kWaiterName = "kernscope-wait";

enum class Helpers : std::uint8_t { Ignored, Awaited };

/// If every other thread sleeps until one of this process wakes it, how many there are.
std::optional<int> count_sleeping_threads(Helpers helpers);
bool is_helper_thread();
/// Whether a thread sleeps on a lock, a condition or the like, other than this one.
bool waits_for_another(pid_t thread, const void* lock);

}  // namespace kernscope::core::exec
