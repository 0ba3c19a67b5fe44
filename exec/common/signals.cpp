#include "exec/common/signals.hpp"

#include <sys/mman.h>

#include <array>
#include <cerrno>
#include <utility>

#include "model/support/helper_thread.hpp"

namespace kernscope::core::exec {
namespace {

constexpr std::size_t kSignalStackBytes = 256 << 10;

struct Taken {
  SignalHandler handler;
  struct sigaction first;  ///< What was there before Kernscope came.
  struct sigaction latest;
};

std::array<Taken, NSIG> taken;

void pass_on(int signal, siginfo_t* info, ucontext_t* context) {
  // The program's handler may take ours for its own predecessor.
  const bool has_come_back = std::exchange(info->si_errno, ELOOP) == ELOOP;
  struct sigaction& stored = has_come_back ? taken.at(signal).first : taken.at(signal).latest;
  const struct sigaction action = stored;
  const bool was_sent = info->si_code <= 0;
  if (action.sa_handler == SIG_IGN && was_sent) return;
  if (action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN) {
    std::signal(signal, SIG_DFL);
    // A fault comes again by itself, and then shows its own place.
    if (was_sent || (signal != SIGSEGV && signal != SIGBUS)) std::raise(signal);
    return;
  }
  if ((action.sa_flags & SA_RESETHAND) != 0) stored = {};
  sigset_t mask;
  ::sigorset(&mask, &context->uc_sigmask, &action.sa_mask);
  if ((action.sa_flags & SA_NODEFER) == 0) ::sigaddset(&mask, signal);
  ::pthread_sigmask(SIG_SETMASK, &mask, nullptr);
  if ((action.sa_flags & SA_SIGINFO) != 0) {
    action.sa_sigaction(signal, info, context);
  } else {
    action.sa_handler(signal);
  }
}

void on_signal(int signal, siginfo_t* info, void* untyped_context) {
  const int error = errno;
  auto* context = static_cast<ucontext_t*>(untyped_context);
  const bool was_ours = taken.at(signal).handler(signal, *info, *context);
  errno = error;
  if (!was_ours) pass_on(signal, info, context);
}

/// The thread's own may lie on a protected page.
void provide_signal_stack() {
  static const pthread_key_t key = [] {
    pthread_key_t made{};
    ::pthread_key_create(&made, [](void* stack) {
      const stack_t none{.ss_flags = SS_DISABLE};
      ::sigaltstack(&none, nullptr);
      ::munmap(stack, kSignalStackBytes);
    });
    return made;
  }();
  stack_t stack{};
  if (::sigaltstack(nullptr, &stack) != 0 || (stack.ss_flags & SS_DISABLE) == 0) return;
  void* own = ::pthread_getspecific(key);
  if (own == nullptr)
    own = ::mmap(nullptr, kSignalStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (own == MAP_FAILED) return;
  ::pthread_setspecific(key, own);
  stack = {.ss_sp = own, .ss_size = kSignalStackBytes};
  ::sigaltstack(&stack, nullptr);
}

}  // namespace

const void* take_signal(int signal, SignalHandler handler) {
  if (signal == SIGSEGV) provide_signal_stack();
  struct sigaction current{};
  ::sigaction(signal, nullptr, &current);
  if (current.sa_sigaction != on_signal || (current.sa_flags & SA_ONSTACK) == 0) {
    Taken& entry = taken.at(signal);
    if (current.sa_sigaction != on_signal)
      entry = {handler, entry.handler != nullptr ? entry.first : current, current};
    struct sigaction own{};
    own.sa_sigaction = on_signal;
    own.sa_mask = outside_signals();
    ::sigaddset(&own.sa_mask, SIGTRAP);
    own.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_RESTART;
    ::sigaction(signal, &own, nullptr);
    ::sigaction(signal, nullptr, &current);
  }
  return reinterpret_cast<const void*>(current.sa_restorer);
}

bool handles_outside_signal() {
  const sigset_t outside = outside_signals();
  for (int signal = 1; signal < NSIG; ++signal) {
    struct sigaction action{};
    if (::sigismember(&outside, signal) == 1 && ::sigaction(signal, nullptr, &action) == 0 &&
        action.sa_handler != SIG_DFL && action.sa_handler != SIG_IGN)
      return true;
  }
  return false;
}

bool is_handled_by_program(int signal) { return taken.at(signal).latest.sa_handler != SIG_DFL; }

}  // namespace kernscope::core::exec
