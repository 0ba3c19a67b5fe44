#pragma once

// A polling kernel or a blocked callback holds commands back until the host releases it. What the host does
// before that is ordered before them. What it does afterwards is not, so they must run before it goes on: the
// close watch stops the host at the write of a flag, or at the system call that wakes a thread, and it then
// gives way.

#include <functional>

#include "exec/common/close_watch.hpp"

namespace kernscope::core::exec {

/// Runs what can run without the program.
void give_way();
/// For work that comes at a time of its own. A note says so if it concerns the host, which has run on
/// meanwhile.
void run_unprompted(const std::function<void()>& work);

/// Before a close watch. Adds the pages of the flags, and returns whether the host can release anything.
bool expect_release(std::vector<WatchedPages>& pages);
/// A waiting launch's turn would end that watch. This is how long launches may go without, over the whole
/// program. It needs no lock.
double seconds_to_defer_turns();

// For a signal's handler.
bool has_set_flag();
bool may_wake_callback();

}  // namespace kernscope::core::exec
