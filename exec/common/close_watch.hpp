#pragma once

// Watches pages that hold other data beside a command's, such as the stack. They are protected too, and each
// instruction that faults there is let through on its own. The program must not notice, so:
//
// - It is done only while all other threads sleep, and ends when anything could wake one. If one is awake,
//   only the system calls are watched, which would otherwise just fail on a protected page.
// - The kernel hands over this thread's system calls, which then run with the pages open.
// - The program's signals are held back, and the watch ends within milliseconds when one is waiting.
//
// Each step takes microseconds, so the watch also ends when its credit does.

#include <span>

#include "exec/common/host_pages.hpp"
#include "exec/common/race_reports.hpp"
#include "exec/common/signals.hpp"
#include "exec/common/system_calls.hpp"

namespace kernscope::core::exec {

inline constexpr std::size_t kMostWatchedRanges = 16;

struct WatchedPages {
  std::uint64_t first = 0;
  std::uint64_t count = 0;
  Protection watched = Protection::Closed;
  Protection usual = Protection::Open;
};

/// These are called in a signal's handler, with the pages open. The first two return whether to end the
/// watch.
struct Judge {
  AccessJudge before;
  bool (*after_write)(const ucontext_t& context);
  /// Once it has ended so.
  void (*conclude)(const ucontext_t& context);
  void (*before_mprotect)();
  /// The host has released what it held back, and the watch has ended. This may begin the next.
  void (*after_release)(ucontext_t& context);
};

/// Returns false if that cannot be done now. `credit` counts steps, and outlives the watch. A signal's
/// handler gives its context.
bool begin_close_watch(std::span<const WatchedPages> pages, const Judge& judge, int& credit,
                       ucontext_t* context);
/// Returns false if the last one has ended too soon, or has left anything out.
bool end_close_watch();
bool is_watching_pages();
/// From a release until `after_release` has returned.
bool is_host_paused();

/// For the handler of SIGSEGV. Returns whether the fault was the watch's.
bool step_over_fault(const siginfo_t& info, ucontext_t& context);

// What a signal interrupted.
const void* next_instruction(const ucontext_t& context);
AccessKind kind_of_fault(const ucontext_t& context);

}  // namespace kernscope::core::exec
