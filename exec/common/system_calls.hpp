#pragma once

#include <ucontext.h>

#include "exec/common/race_reports.hpp"

// What the close watch knows of a system call that it has caught before it ran. These are for x86-64.
namespace kernscope::core::exec {

/// Whether it leaves threads, signals and the protection of pages alone.
bool is_harmless(int call);

using AccessJudge = bool (*)(const HostAccessed& access, const ucontext_t& context, bool is_system_call);
bool any_buffer_of(int call, const ucontext_t& context, AccessJudge is_race);

bool is_wake(int call, const ucontext_t& context);
/// Makes that call in the program's place. Returns whether it has woken a thread.
bool wake(ucontext_t& context);

}  // namespace kernscope::core::exec
