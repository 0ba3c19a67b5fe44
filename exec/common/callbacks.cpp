#include "exec/common/callbacks.hpp"

#include <semaphore.h>
#include <unistd.h>

#include <cstdlib>
#include <deque>

#include "exec/common/other_threads.hpp"
#include "exec/common/releases.hpp"
#include "exec/common/spin.hpp"
#include "model/backend/default_arithmetic.hpp"
#include "model/support/helper_thread.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::exec {
namespace {

using namespace std::chrono_literals;

/// Once a callback has begun, the host may know of all before it. So the first few hang back, in case the
/// host or another stream is about to use their results without waiting.
constexpr int kDelayedCallbacks = 32;
constexpr double kDelaySeconds = 0.02;
constexpr const char* kCallerName = "kernscope-call";
/// One that takes longer than this may be polling for the program. Others will too, so each such gets less.
constexpr double kFirstPatience = 1;
constexpr double kLeastPatience = 1e-3;

struct Callbacks {
  std::deque<std::pair<CommandPtr, std::function<void()>>> due;  ///< The first may be running.
  int process = 0;                                               ///< In which the thread runs.
  pthread_t thread = 0;
  std::atomic<pid_t> running = 0;  ///< The thread, while it is in the program's code.
  bool is_given_up = false;        ///< The first.
  double patience = kFirstPatience;
};

Callbacks& callbacks() {
  static auto* const instance = new Callbacks;
  return *instance;
}

/// Counts those that are due. The thread stays away from the gate until it runs one, so as not to end a close
/// watch.
sem_t has_work;

[[noreturn]] void serve_callbacks() {
  const DefaultArithmetic arithmetic;
  Callbacks& state = callbacks();
  const pid_t own_id = ::gettid();
  for (std::uint64_t count = 0;; ++count) {
    while (!spin_briefly([] { return ::sem_trywait(&has_work) == 0; }) && ::sem_wait(&has_work) != 0) {
    }
    for (const Stopwatch clock;
         count < kDelayedCallbacks && clock.seconds() < kDelaySeconds && !has_waiters();)
      std::this_thread::sleep_for(200us);
    const std::scoped_lock lock(gate());
    ::pthread_setname_np(state.thread, kCallerName);
    const auto& [command, callback] = state.due.front();
    tell_host(command->moment);
    gate().unlock();
    state.running = own_id;
    callback();
    state.running = 0;
    gate().lock();
    const CommandPtr ended = command;
    state.due.pop_front();
    state.is_given_up = false;
    run_unprompted([&] { finish_on_host(*ended); });
    run_deferred_calls();
    ::pthread_setname_np(state.thread, kWaiterName);
  }
}

void start_thread() {
  Callbacks& state = callbacks();
  if (std::exchange(state.process, ::getpid()) == ::getpid()) return;
  state.due.clear();
  state.running = 0;
  ::sem_init(&has_work, 0, 0);
  std::thread thread = helper_thread(serve_callbacks, kWaiterName);
  state.thread = thread.native_handle();
  thread.detach();
  // Before the destructors of what the callbacks may use.
  std::atexit([] { serve("exit", give_way_to_callbacks, nullptr); });
}

}  // namespace

CommandPtr submit_callback(Frontier after, std::function<void()> callback) {
  return submit({}, std::move(after), [callback = std::move(callback)](Command& command) {
    start_thread();
    command.stay_open();
    callbacks().due.emplace_back(command.shared_from_this(), callback);
    ::sem_post(&has_work);
  });
}

bool is_in_callback() { return callbacks().thread == ::pthread_self(); }

bool has_due_callbacks() { return !callbacks().due.empty(); }

void give_way_to_callbacks() {
  Callbacks& state = callbacks();
  if (state.due.empty() || is_in_callback()) return;
  const auto is_blocked = [&] {
    const pid_t thread = state.running;
    return thread != 0 && waits_for_another(thread, &gate().mutex) && state.running == thread;
  };
  for (const Stopwatch clock; !state.is_given_up && !is_blocked();) {
    if (wait_until([&] { return state.due.empty(); }, 1ms)) return;
    state.is_given_up = clock.seconds() > state.patience;
    if (state.is_given_up) state.patience = std::max(state.patience / 4, kLeastPatience);
  }
}

}  // namespace kernscope::core::exec
