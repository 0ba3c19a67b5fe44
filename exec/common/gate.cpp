#include "exec/common/gate.hpp"

#include <pthread.h>
#include <unistd.h>

#include <condition_variable>
#include <cstdlib>
#include <mutex>
#include <utility>

#include "exec/common/close_watch.hpp"
#include "exec/common/host_watch.hpp"
#include "exec/common/session.hpp"
#include "exec/common/spin.hpp"
#include "model/backend/default_arithmetic.hpp"
#include "model/support/exhaustion.hpp"

namespace kernscope::core::exec {
namespace {

struct Runtime {
  Gate gate;
  std::condition_variable_any changed;
  std::atomic<int> waiters = 0;
  std::atomic<std::uint64_t> changes = 0;
  const char* call = "";
  std::vector<std::function<void()>> callbacks;
  std::optional<Session> session;
  /// A call that fails again with other numbers is the same finding, so it gets the same words.
  std::map<std::tuple<std::string, int, SourceLocation, std::string>, std::string> first_reasons;
};

/// It is never destroyed, since the program's own destructors may call us.
Runtime& runtime() {
  static auto* const instance = new Runtime;
  return *instance;
}

void report(const char* call, const Refusal& refusal, const std::string& status) {
  if (refusal.blame == Blame::None) return;
  const SourceLocation where = CallStack::here().place();
  std::string words = refusal.what();
  std::erase_if(words, [](char letter) { return letter == '-' || (letter >= '0' && letter <= '9'); });
  const std::tuple key(call, refusal.status, where, words);
  // Without a line, only the words tell two mistakes apart.
  const std::string reason = where.line == 0
                                 ? refusal.what()
                                 : runtime().first_reasons.try_emplace(key, refusal.what()).first->second;
  const std::string message = fmt::format("{} returns {}: {}", call, status, reason);
  if (refusal.blame >= Blame::Lacking) {
    session().report(Failure{where, message, "",
                             refusal.blame == Blame::Lacking ? Verdict::BadInput : Verdict::BackendFailed});
    return;
  }
  session().report({.kind = refusal.kind,
                    .severity = refusal.blame == Blame::Error ? Severity::Error : Severity::Warning,
                    .message = message,
                    .where = where,
                    .related = refusal.notes});
}

int attempt(const char* call, const std::function<void()>& work, std::string (*status_name)(int)) {
  const DefaultArithmetic arithmetic;
  try {
    work();
    return 0;
  } catch (const Refusal& refusal) {
    report(call, refusal, status_name(refusal.status));
    return refusal.status;
  }
}

/// Without the memory to tell `exec`, the process ends: going on would lose the failure.
void report_failure(std::string_view call, const std::exception& thrown) {
  const std::string_view cause = is_exhaustion(thrown) ? kNoMemory : thrown.what();
  try {
    session().report(Failure{{}, fmt::format("{} failed: {}", call, cause), "", Verdict::BackendFailed});
  } catch (const std::exception& error) {
    std::fprintf(stderr, "kernscope: error: %.*s failed: %.*s\n", static_cast<int>(call.size()), call.data(),
                 static_cast<int>(cause.size()), cause.data());
    if (is_exhaustion(error)) ::_exit(static_cast<int>(Verdict::BackendFailed));
  }
}

void conclude(int /*status*/, void* /*argument*/) {
  Runtime& state = runtime();
  pause_host_watch();
  const std::unique_lock lock(state.gate.mutex, std::try_to_lock);
  if (!lock || !state.session) return;
  end_host_watch();
  if (state.session->is_in_own_process()) dialect().report_leaks();
  state.session->flush();
}

/// Other libraries' destructors may still release objects. A handler that is registered now runs after them.
[[gnu::destructor]] void at_unloading() { ::on_exit(conclude, nullptr); }

/// A child must inherit neither a held lock nor launches that are still to be counted.
[[gnu::constructor]] void at_loading() {
  const auto prepare = [] {
    Runtime& state = runtime();
    state.gate.lock();
    if (state.session) state.session->flush();
  };
  const auto resume = [] { gate().unlock(); };
  ::pthread_atfork(prepare, resume, [] {
    forget_parents_commands();
    gate().unlock();
  });
}

}  // namespace

void Gate::lock() {
  const bool is_watched = is_watching_pages();
  if (is_watched) ++entering_;
  pause_host_watch();
  if (!spin_briefly([this] { return mutex.try_lock(); })) mutex.lock();
  if (is_watched) --entering_;
  holder_ = ::pthread_self();
  check_host();
}

bool Gate::try_lock_unless(bool (*must_stay_out)()) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock || must_stay_out() || entering_ != 0) return false;
  lock.release();
  holder_ = ::pthread_self();
  check_host();
  return true;
}

void Gate::leave(bool returns_to_program) {
  watch_host(returns_to_program);
  mutex.unlock();
  // Only now, since a close watch steps through the unlocking.
  pthread_t own = ::pthread_self();
  holder_.compare_exchange_strong(own, 0);
}

Gate& gate() { return runtime().gate; }

int serve(const char* call, const std::function<void()>& work, std::string (*status_name)(int)) {
  gate().lock();
  runtime().call = call;
  int status = 0;
  try {
    status = attempt(call, work, status_name);
  } catch (const std::exception& error) {
    status = is_exhaustion(error) ? dialect().out_of_host_memory : dialect().failure;
    report_failure(call, error);
  }
  run_deferred_calls();
  gate().leave(status_name != nullptr);
  return status;
}

std::string_view current_call() { return runtime().call; }

void report_late_failure(std::string_view call, const std::exception_ptr& failure) {
  try {
    if (failure) std::rethrow_exception(failure);
  } catch (const Refusal& refusal) {
    if (refusal.blame != Blame::None) report_failure(call, refusal);
  } catch (const std::exception& error) {
    report_failure(call, error);
  }
}

Session& session() {
  std::optional<Session>& held = runtime().session;
  return held ? *held : held.emplace(dialect().api, dialect().own_limits);
}

void call_later(std::function<void()> callback) { runtime().callbacks.push_back(std::move(callback)); }

void run_deferred_calls() {
  while (!runtime().callbacks.empty()) {
    const auto callbacks = std::exchange(runtime().callbacks, {});
    gate().unlock();
    for (const auto& callback : callbacks) callback();
    gate().lock();
  }
}

bool wait_until(const std::function<bool()>& is_done, std::optional<std::chrono::milliseconds> limit) {
  if (is_done()) return true;
  Runtime& state = runtime();
  const char* call = state.call;
  run_deferred_calls();
  ++state.waiters;
  // A callback is often over in no time.
  const std::uint64_t seen = state.changes;
  state.gate.unlock();
  spin_briefly([&] { return state.changes != seen; });
  state.gate.lock();
  if (limit) {
    state.changed.wait_for(state.gate, *limit, is_done);
  } else {
    state.changed.wait(state.gate, is_done);
  }
  --state.waiters;
  state.call = call;
  return is_done();
}

bool has_waiters() { return runtime().waiters != 0; }

void wake_waiters() {
  if (!has_waiters()) return;
  ++runtime().changes;
  runtime().changed.notify_all();
}

}  // namespace kernscope::core::exec
