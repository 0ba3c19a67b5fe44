#include "exec/common/waiting_launches.hpp"

#include <sys/mman.h>
#include <ucontext.h>

#include <cstdlib>
#include <list>

#include "exec/common/host_area.hpp"
#include "exec/common/other_threads.hpp"
#include "exec/common/releases.hpp"
#include "model/backend/default_arithmetic.hpp"
#include "model/support/helper_thread.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::exec {
namespace {

constexpr std::size_t kLaunchStackBytes = 16 << 20;
constexpr std::chrono::microseconds kPause(100);
/// How often it is asked whether the launches can ever end.
constexpr double kSecondsBetweenQuestions = 0.1;
/// While a call waits for them, and other threads are awake that might yet set their flags.
constexpr double kMostSecondsStuck = 30;
/// A group may need one to see its flag, and one to pass that on.
constexpr int kTurnsForAPrompt = 2;

/// swapcontext, of which AddressSanitizer would warn in a program that is built with it.
[[gnu::noinline]] void switch_stacks(ucontext_t& from, const ucontext_t& to) {
  volatile bool is_back = false;
  ::getcontext(&from);
  if (is_back) return;
  is_back = true;
  ::setcontext(&to);
}

class Fiber : Immovable {
 public:
  using Launch = std::function<void(const emulator::StallHandler&)>;

  Fiber()
      : stack_(::mmap(nullptr, kLaunchStackBytes, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0)) {
    if (stack_ == MAP_FAILED) throw std::bad_alloc();
    protect_pages(address_of(stack_) / page_size(), 1, Protection::Closed);
  }
  ~Fiber() { ::munmap(stack_, kLaunchStackBytes); }

  // These return whether the launch has ended, and throw what it has thrown.
  bool start(Launch launch) {
    launch_ = std::move(launch);
    ::getcontext(&inside_);
    inside_.uc_stack = {.ss_sp = stack_, .ss_size = kLaunchStackBytes};
    inside_.uc_link = &outside_;
    starting = this;
    ::makecontext(&inside_, [] { starting->run(); }, 0);
    return enter();
  }
  bool resume(bool gives_up) {
    gives_up_ = gives_up;
    ::pthread_sigmask(SIG_SETMASK, nullptr, &inside_.uc_sigmask);
    return enter();
  }

  [[nodiscard]] bool is_stuck() const { return (*is_stuck_)(); }

  CommandPtr command;

 private:
  void run() {
    try {
      std::exchange(launch_, nullptr)([this](const std::function<bool()>& is_stuck) {
        is_stuck_ = &is_stuck;
        switch_stacks(inside_, outside_);
        return gives_up_;
      });
    } catch (...) {
      failure_ = std::current_exception();
    }
  }

  bool enter() {
    is_stuck_ = nullptr;
    switch_stacks(outside_, inside_);
    if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
    return is_stuck_ == nullptr;
  }

  static inline Fiber* starting = nullptr;

  void* stack_;
  ucontext_t inside_{};
  ucontext_t outside_{};
  Launch launch_;
  const std::function<bool()>* is_stuck_ = nullptr;
  bool gives_up_ = false;
  std::exception_ptr failure_;
};

struct Fibers {
  std::list<Fiber> spare;
  std::list<Fiber> aside;
  int prompted_turns = 0;
  bool has_thread = false;
  bool is_exiting = false;
};

Fibers& fibers() {
  static auto* const instance = new Fibers;
  return *instance;
}

/// Returns whether any has ended.
bool give_turns(bool gives_up) {
  HostArea::foreign()->expose(0, UINT64_MAX / 2);
  for (const Fiber& fiber : fibers().aside) fiber.command->moment.add(host_moment());
  std::vector<CommandPtr> ended;
  fibers().aside.remove_if([&](Fiber& fiber) {
    try {
      if (!fiber.resume(gives_up)) return false;
    } catch (...) {
      report_late_failure(fiber.command->origin.call, std::current_exception());
    }
    ended.push_back(fiber.command);
    return true;
  });
  for (const CommandPtr& command : ended) finish(*command);
  return !ended.empty();
}

/// By a signal's handler, or by another process that shares the memory.
bool may_be_set_from_outside() {
  return std::ranges::any_of(launches_aside(), [](const CommandPtr& launch) {
    return launch->has_registered_flag || (!launch->hosts_flags.empty() && handles_outside_signal());
  });
}

void serve_waiting_launches() {
  const DefaultArithmetic arithmetic;
  Fibers& state = fibers();
  static double seconds_deferred = 0;
  Stopwatch since_question;
  Stopwatch stuck;
  bool was_asleep = false;
  for (bool is_needed = true; is_needed;) {
    const Stopwatch pause;
    std::this_thread::sleep_for(kPause);
    const auto defers = [] { return seconds_deferred < seconds_to_defer_turns(); };
    if (defers()) {
      seconds_deferred += pause.seconds();
      continue;
    }
    const bool asks = since_question.seconds() > kSecondsBetweenQuestions;
    // Before the lock is taken, for which a thread would sleep too.
    const bool is_asleep = asks && count_sleeping_threads(Helpers::Ignored);
    if (!gate().try_lock_unless(defers)) continue;
    const std::scoped_lock lock(std::adopt_lock, gate());
    bool gives_up = false;
    if (asks) {
      HostArea::foreign()->expose(0, UINT64_MAX / 2);
      const bool are_stuck =
          (is_asleep || has_waiters()) && std::ranges::all_of(state.aside, &Fiber::is_stuck);
      if (!are_stuck) stuck = {};
      gives_up = are_stuck && ((is_asleep && was_asleep && !may_be_set_from_outside()) || state.is_exiting ||
                               stuck.seconds() > kMostSecondsStuck);
      was_asleep = is_asleep;
      since_question = {};
    }
    run_unprompted([&] { was_asleep &= !give_turns(gives_up); });
    is_needed = state.has_thread = !state.aside.empty();
  }
}

/// One that is still there afterwards makes the check incomplete.
void settle_at_exit() {
  fibers().is_exiting = true;
  wait_until([] { return fibers().aside.empty(); }, std::chrono::seconds(2));
}

}  // namespace

void run_or_put_aside(Command& command, std::function<void(const emulator::StallHandler&)> launch) {
  Fibers& state = fibers();
  if (state.spare.empty()) state.spare.emplace_back();
  if (state.spare.front().start(std::move(launch))) return;
  state.aside.splice(state.aside.end(), state.spare, state.spare.begin());
  put_aside(state.aside.back().command = command.shared_from_this());
  [[maybe_unused]] static const int status = std::atexit([] { serve("exit", settle_at_exit, nullptr); });
  if (!std::exchange(state.has_thread, true)) helper_thread(serve_waiting_launches, kWaiterName).detach();
}

void prompt_waiting_launches() { fibers().prompted_turns = kTurnsForAPrompt; }

bool run_prompted_launches() {
  Fibers& state = fibers();
  if (state.prompted_turns == 0) return false;
  while (state.prompted_turns != 0) {
    --state.prompted_turns;
    give_turns(false);
  }
  // Through them the host may learn of what has set their flags.
  for (const CommandPtr& command : launches_aside()) {
    if (command->may_signal_host && command->has_signalled) tell_host(command->moment);
  }
  return true;
}

}  // namespace kernscope::core::exec
