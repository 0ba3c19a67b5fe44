#pragma once

#include <cstdint>
#include <optional>

namespace kernscope::core::exec {

enum class Helpers : std::uint8_t { Ignored, Awaited };

/// If every other thread sleeps until one of this process wakes it, how many there are.
std::optional<int> count_sleeping_threads(Helpers helpers);
bool is_helper_thread();

}  // namespace kernscope::core::exec
