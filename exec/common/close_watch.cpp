#include "exec/common/close_watch.hpp"

#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <bit>
#include <cerrno>
#include <fstream>

#include "exec/common/host_watch.hpp"
#include "exec/common/other_threads.hpp"
#include "exec/common/releases.hpp"
#include "model/support/helper_thread.hpp"

namespace kernscope::core::exec {

#ifdef __x86_64__

namespace {

constexpr greg_t kTrapFlag = 0x100;
constexpr greg_t kSystemCallBytes = 2;
constexpr int kUserDispatch = 2;  // SYS_USER_DISPATCH, which the C library lacks.
constexpr long kTickNanoseconds = 5'000'000;
/// In steps, for each thread.
constexpr int kCostToBegin = 12;
constexpr int kCostOfRelease = 200;

enum class Step : std::uint8_t { None, Read, Write, SystemCall };

/// All in static memory, since the heap may be closed.
struct Watch {
  std::array<WatchedPages, kMostWatchedRanges> ranges;
  std::atomic<std::size_t> count = 0;
  std::atomic<bool> is_closed = false;
  std::atomic<bool> is_spoilt = false;  ///< By another thread.
  std::atomic<bool> has_ended_soon = false;
  std::atomic<int> pauses = 0;
  Judge judge{};
  int* credit = nullptr;
  sigset_t programs_mask{};
  int timer = 0;
  Step step = Step::None;
  std::atomic<pthread_t> thread = 0;

  [[nodiscard]] std::span<const WatchedPages> pages() const { return std::span(ranges).first(count); }
  [[nodiscard]] bool is_own() const { return thread == ::pthread_self(); }
};
constinit Watch watch;

/// The kernel reads it at each of the thread's system calls.
volatile char selector = SYSCALL_DISPATCH_FILTER_ALLOW;

void open_pages() {
  if (watch.is_own()) selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  if (!watch.is_closed.exchange(false)) return;
  for (const WatchedPages& range : watch.pages()) protect_pages(range.first, range.count, range.usual);
}

void set_timer(long nanoseconds) {
  const itimerspec times{{0, nanoseconds}, {0, nanoseconds}};
  ::syscall(SYS_timer_settime, watch.timer, 0, &times, nullptr);
}

/// Only the kernel's part of the set, since a signal's context has no more.
void set_mask(sigset_t& mask, bool holds_back) {
  const sigset_t outside = outside_signals();
  for (int signal = 1; signal < NSIG; ++signal) {
    const bool is_blocked = ::sigismember(&watch.programs_mask, signal) == 1 ||
                            (holds_back && ::sigismember(&outside, signal) == 1);
    is_blocked ? ::sigaddset(&mask, signal) : ::sigdelset(&mask, signal);
  }
}

/// Without a context, outside a handler.
void stop(ucontext_t* context, bool is_too_soon) {
  open_pages();
  ::syscall(SYS_timer_delete, watch.timer);
  ::prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0);
  if (is_too_soon) watch.has_ended_soon = true;
  watch.step = Step::None;
  watch.thread = 0;
  if (context != nullptr) {
    set_mask(context->uc_sigmask, false);
  } else {
    ::pthread_sigmask(SIG_SETMASK, &watch.programs_mask, nullptr);
  }
}

bool has_signal_waiting() {
  sigset_t pending;
  ::sigpending(&pending);
  for (int signal = 1; signal < NSIG; ++signal) {
    if (signal != SIGTRAP && ::sigismember(&pending, signal) == 1 &&
        ::sigismember(&watch.programs_mask, signal) == 0)
      return true;
  }
  return false;
}

void close_pages() {
  for (const WatchedPages& range : watch.pages()) protect_pages(range.first, range.count, range.watched);
  watch.is_closed = true;
}

void go_on(ucontext_t& context) {
  if (--*watch.credit <= 0 || watch.is_spoilt) {
    stop(&context, true);
    return;
  }
  close_pages();
  selector = SYSCALL_DISPATCH_FILTER_BLOCK;
}

void hold_signals_back(ucontext_t& context) {
  set_mask(context.uc_sigmask, true);
  set_timer(kTickNanoseconds);
}

/// Another thread may be in a call, which may need a lock that this one holds. But it has then spoilt the
/// watch.
template <class Question>
bool ask_judge(const Question& question) {
  if (gate().is_held_here()) return false;
  for (std::unique_lock lock(gate().mutex, std::defer_lock); !watch.is_spoilt; ::sched_yield()) {
    if (lock.try_lock()) return question();
  }
  return false;
}

void stop_for_judge(ucontext_t& context) {
  stop(&context, false);
  watch.judge.conclude(context);
}

struct Pause : Immovable {
  Pause() { ++watch.pauses; }
  ~Pause() { --watch.pauses; }
};

/// Within a Pause.
void follow_release(ucontext_t& context) {
  *watch.credit -= kCostOfRelease;
  stop(&context, false);
  watch.judge.after_release(context);
  if (watch.is_own()) {
    hold_signals_back(context);
    go_on(context);
  }
}

void take_one_step(ucontext_t& context, Step step) {
  watch.step = step;
  context.uc_mcontext.gregs[REG_EFL] |= kTrapFlag;
}

bool on_system_call(int /*signal*/, const siginfo_t& info, ucontext_t& context) {
  if (info.si_code != kUserDispatch || !watch.is_own()) return false;
  open_pages();
  if (is_wake(info.si_syscall, context)) {
    const Pause pause;
    if (!wake(context)) {
      go_on(context);
    } else if (may_wake_callback() && !gate().is_held_here()) {
      follow_release(context);
    } else {
      stop(&context, true);
    }
    return true;
  }
  const auto is_race = [&] {
    if (info.si_syscall == SYS_mprotect) watch.judge.before_mprotect();
    return any_buffer_of(info.si_syscall, context, watch.judge.before);
  };
  if (ask_judge(is_race)) {
    stop_for_judge(context);
  } else if (is_harmless(info.si_syscall)) {
    set_timer(0);
    set_mask(context.uc_sigmask, false);
    take_one_step(context, Step::SystemCall);
  } else {
    stop(&context, context.uc_mcontext.gregs[REG_RDI] != std::bit_cast<greg_t>(&watch));
  }
  context.uc_mcontext.gregs[REG_RIP] -= kSystemCallBytes;
  return true;
}

/// After a step, or at a tick of the timer.
bool on_trap(int /*signal*/, const siginfo_t& info, ucontext_t& context) {
  const bool is_tick = info.si_code == SI_TIMER && info.si_value.sival_ptr == &watch;
  if (!is_tick && info.si_code != TRAP_TRACE) {
    if (watch.is_own()) stop(&context, true);
    return false;
  }
  if (!is_tick) context.uc_mcontext.gregs[REG_EFL] &= ~kTrapFlag;
  if (!watch.is_own() || is_tick == (watch.step != Step::None)) return true;
  open_pages();
  const Step step = std::exchange(watch.step, Step::None);
  if (step == Step::SystemCall) hold_signals_back(context);
  const bool may_have_written = step == Step::Write || step == Step::SystemCall;
  if (may_have_written && ask_judge([&] { return watch.judge.after_write(context); })) {
    stop_for_judge(context);
  } else if (may_have_written && ask_judge(has_set_flag)) {
    const Pause pause;
    follow_release(context);
  } else if (is_tick && has_signal_waiting()) {
    stop(&context, true);
  } else {
    go_on(context);
  }
  return true;
}

/// A debugger would stop at each of the signals.
bool is_traced() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "TracerPid:") {
  }
  return !(status >> word) || word != "0";
}

/// The kernel itself writes to a thread's own data, and the handlers need their stack.
bool holds_thread_data(const WatchedPages& range) {
  constexpr std::uint64_t kThreadDataBytes = 4096;
  stack_t stack{};
  ::sigaltstack(nullptr, &stack);
  const auto meets = [&](std::uint64_t start, std::uint64_t end) {
    return start < (range.first + range.count) * page_size() && range.first * page_size() < end;
  };
  return meets(address_of(&errno), ::pthread_self() + kThreadDataBytes) ||
         meets(address_of(stack.ss_sp), address_of(stack.ss_sp) + stack.ss_size);
}

bool take_system_calls() {
  catch_faults();
  take_signal(SIGTRAP, on_trap);
  // The handlers must be able to return.
  constexpr std::uint64_t kReturnCodeBytes = 16;
  return ::prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, take_signal(SIGSYS, on_system_call),
                 kReturnCodeBytes, &selector) == 0;
}

/// It closes the pages, from the handler's own stack.
void take_first_step() {
  const sigset_t outside = outside_signals();
  ::pthread_sigmask(SIG_BLOCK, &outside, nullptr);
  watch.step = Step::Read;
  set_timer(kTickNanoseconds);
  asm volatile("sub $128, %%rsp; pushfq; orq %0, (%%rsp); popfq; add $128, %%rsp"
               :
               : "i"(kTrapFlag)
               : "memory", "cc");
}

}  // namespace

bool begin_close_watch(std::span<const WatchedPages> pages, const Judge& judge, int& credit,
                       ucontext_t* context) {
  static const bool is_possible =
      !is_traced() && ::prctl(PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF, 0, 0, 0) == 0;
  credit -= kCostToBegin;
  if (!is_possible || watch.thread != 0) return false;
  const std::optional<int> others = count_sleeping_threads(Helpers::Awaited);
  credit -= others.value_or(1) * kCostToBegin / 2;
  if (context != nullptr) {
    watch.programs_mask = context->uc_sigmask;
  } else {
    ::pthread_sigmask(SIG_SETMASK, nullptr, &watch.programs_mask);
  }
  for (const int needed : {SIGSEGV, SIGTRAP, SIGSYS}) {
    if (::sigismember(&watch.programs_mask, needed) == 1) return false;
  }
  sigevent tick{
      .sigev_value = {.sival_ptr = &watch}, .sigev_signo = SIGTRAP, .sigev_notify = SIGEV_THREAD_ID};
  tick._sigev_un._tid = ::gettid();
  if (!take_system_calls() || ::syscall(SYS_timer_create, CLOCK_MONOTONIC, &tick, &watch.timer) != 0)
    return false;
  watch.count = 0;
  for (const WatchedPages& range : pages) {
    if (others && watch.count < watch.ranges.size() && !holds_thread_data(range))
      watch.ranges.at(watch.count++) = range;
  }
  watch.has_ended_soon = !others || watch.count != pages.size();
  watch.judge = judge;
  watch.credit = &credit;
  watch.is_spoilt = false;
  watch.thread = ::pthread_self();
  if (context == nullptr) take_first_step();
  return true;
}

bool end_close_watch() {
  if (watch.is_own()) {
    // A handler must open the pages, since this stack may be among them.
    ::syscall(SYS_getppid, &watch);
    if (watch.is_own()) stop(nullptr, true);
  } else if (watch.thread != 0) {
    watch.is_spoilt = true;
    open_pages();
  }
  return !watch.has_ended_soon || !watch.has_ended_soon.exchange(false);
}

bool is_watching_pages() { return watch.thread != 0 && watch.count != 0 && !watch.is_spoilt; }
bool is_host_paused() { return watch.pauses != 0; }

bool step_over_fault(const siginfo_t& info, ucontext_t& context) {
  if (watch.thread == 0) return false;
  const auto address = address_of(info.si_addr);
  const bool is_watched =
      info.si_code == SEGV_ACCERR && std::ranges::any_of(watch.pages(), [&](const WatchedPages& range) {
        return address / page_size() - range.first < range.count;
      });
  if (!watch.is_own()) {
    // A signal has woken this thread.
    watch.is_spoilt = true;
    open_pages();
    return is_watched;
  }
  // Any other fault comes again, and finds all as it would have been.
  if (!is_watched || !watch.is_closed) {
    context.uc_mcontext.gregs[REG_EFL] &= ~kTrapFlag;
    stop(&context, true);
    return true;
  }
  open_pages();
  const AccessKind kind = kind_of_fault(context);
  if (ask_judge([&] { return watch.judge.before({address, 1, kind}, context, false); })) {
    stop_for_judge(context);
  } else {
    take_one_step(context, writes(kind) ? Step::Write : Step::Read);
  }
  return true;
}

const void* next_instruction(const ucontext_t& context) {
  return std::bit_cast<const void*>(context.uc_mcontext.gregs[REG_RIP]);
}

AccessKind kind_of_fault(const ucontext_t& context) {
  constexpr greg_t kWriteBit = 2;
  return (context.uc_mcontext.gregs[REG_ERR] & kWriteBit) != 0 ? AccessKind::Write : AccessKind::Read;
}

#else

bool begin_close_watch(std::span<const WatchedPages>, const Judge&, int&, ucontext_t*) { return false; }
bool is_watching_pages() { return false; }
bool is_host_paused() { return false; }
bool end_close_watch() { return true; }
bool step_over_fault(const siginfo_t&, ucontext_t&) { return false; }
const void* next_instruction(const ucontext_t&) { return nullptr; }
AccessKind kind_of_fault(const ucontext_t&) { return AccessKind::Write; }

#endif

}  // namespace kernscope::core::exec
