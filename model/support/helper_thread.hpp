#pragma once

#include <pthread.h>

#include <csignal>
#include <thread>
#include <utility>

namespace kernscope::core {

/// The name of a thread that runs none of a checked program's code.
inline constexpr const char* kHelperName = "kernscope-help";

/// All but those that a thread causes itself.
inline sigset_t outside_signals() {
  sigset_t signals;
  ::sigfillset(&signals);
  for (const int own : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS, SIGABRT})
    ::sigdelset(&signals, own);
  return signals;
}

/// Starts a thread that leaves the process's signals to others.
template <class Thread = std::thread, class Work>
Thread helper_thread(Work work, const char* name = kHelperName) {
  struct Mask {
    ~Mask() { ::pthread_sigmask(SIG_SETMASK, &signals, nullptr); }
    sigset_t signals;
  };
  Mask old{};
  const sigset_t blocked = outside_signals();
  ::pthread_sigmask(SIG_SETMASK, &blocked, &old.signals);
  Thread thread(std::move(work));
  ::pthread_setname_np(thread.native_handle(), name);
  return thread;
}

}  // namespace kernscope::core
