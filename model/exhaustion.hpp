#pragma once

#include <exception>
#include <string_view>

// Running out of memory is a failure with status 3, wherever it happens.
namespace kernscope {

inline constexpr std::string_view kNoMemory = "there is not enough memory";

/// A thread that cannot start has found no room for its stack.
bool is_exhaustion(const std::exception& error);

/// For a program's `main`. If memory runs out where nothing can catch that, the process says so and exits.
void exit_on_uncaught_exhaustion();

}  // namespace kernscope
