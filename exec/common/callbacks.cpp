#include "exec/common/callbacks.hpp"

#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <deque>

#include "model/backend/default_arithmetic.hpp"
#include "model/support/helper_thread.hpp"

namespace kernscope::core::exec {
namespace {

using namespace std::chrono_literals;

/// Once a callback has begun, the host may know of all before it. So the first few hang back, in case the
/// host or another stream is about to use their results without waiting.
constexpr int kDelayedCallbacks = 32;
constexpr int kDelayTicks = 20;
/// Callbacks that take longer than this are waiting for the program, and will do so again.
constexpr auto kPatience = 250ms;
constexpr int kMostDisappointments = 2;

struct Callbacks {
  std::deque<std::pair<CommandPtr, std::function<void()>>> due;  ///< The first may be running.
  std::condition_variable_any has_work;
  int process = 0;  ///< In which the thread runs.
  pthread_t thread = 0;
  int delayed = 0;
  int disappointments = 0;
};

Callbacks& callbacks() {
  static auto* const instance = new Callbacks;
  return *instance;
}

[[noreturn]] void serve_callbacks() {
  const DefaultArithmetic arithmetic;
  Callbacks& state = callbacks();
  gate().lock();
  state.thread = ::pthread_self();
  while (true) {
    state.has_work.wait(gate(), [&] { return !state.due.empty(); });
    for (int tick = state.delayed++ < kDelayedCallbacks ? 0 : kDelayTicks;
         tick < kDelayTicks && !has_waiters(); ++tick)
      state.has_work.wait_for(gate(), 1ms);
    state.delayed = std::min(state.delayed, kDelayedCallbacks);
    const auto& [command, callback] = state.due.front();
    tell_host(command->moment);
    gate().unlock();
    callback();
    gate().lock();
    const CommandPtr ended = command;
    state.due.pop_front();
    finish_on_host(*ended);
    run_deferred_calls();
  }
}

void start_thread() {
  Callbacks& state = callbacks();
  if (std::exchange(state.process, ::getpid()) == ::getpid()) return;
  state.due.clear();
  state.disappointments = 0;
  helper_thread(serve_callbacks, "kernscope-call").detach();
  // Before the destructors of what the callbacks may use.
  std::atexit([] { serve("exit", give_way_to_callbacks, nullptr); });
}

}  // namespace

CommandPtr submit_callback(Frontier after, std::function<void()> callback) {
  return submit({}, std::move(after), [callback = std::move(callback)](Command& command) {
    start_thread();
    command.stay_open();
    callbacks().due.emplace_back(command.shared_from_this(), callback);
    callbacks().has_work.notify_one();
  });
}

bool is_in_callback() { return callbacks().thread == ::pthread_self(); }

void give_way_to_callbacks() {
  Callbacks& state = callbacks();
  if (state.due.empty() || is_in_callback() || state.disappointments == kMostDisappointments) return;
  state.has_work.notify_one();
  if (!wait_until([&] { return state.due.empty(); }, kPatience)) ++state.disappointments;
}

}  // namespace kernscope::core::exec
