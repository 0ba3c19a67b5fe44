#pragma once

#include <ucontext.h>

#include <csignal>

namespace kernscope::core::exec {

/// Returns false for a signal that is the program's own.
using SignalHandler = bool (*)(int signal, const siginfo_t& info, ucontext_t& context);

/// Puts a handler before the program's, which may have replaced it since the last time. It runs on a stack of
/// its own in this thread, without outside signals. Returns the code through which it returns.
const void* take_signal(int signal, SignalHandler handler);
/// Whether the program had a handler of its own.
bool is_handled_by_program(int signal);
bool handles_outside_signal();

}  // namespace kernscope::core::exec
