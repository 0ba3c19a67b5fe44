#pragma once

#include <fmt/core.h>
#include <pthread.h>

#include <atomic>
#include <chrono>
#include <exception>
#include <functional>
#include <mutex>
#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include "emulator/host/call_stack.hpp"
#include "model/findings/finding.hpp"
#include "model/limits/limits.hpp"

// What the entry points of every API share: refusals, the session, and the one lock. Each API's library has
// its own copy.
namespace kernscope::core::exec {

using emulator::CallStack;

class Session;

struct Dialect {
  Api api;
  DeviceLimits own_limits;
  int out_of_host_memory;
  int failure;  ///< The status when Kernscope itself fails.
  void (*report_leaks)();
  // What findings advise.
  std::string_view how_to_order;
  std::string_view how_to_wait;
  /// Optional. Reports a fault of the host's, if the address belongs to the device.
  void (*explain_fault)(std::uint64_t address, AccessKind kind, const CallStack& place);
};

/// Each library defines it.
Dialect dialect();

/// How a failed call is reported. A correct program may probe, or run out of something.
enum class Blame : std::uint8_t {
  None,
  Warning,
  Error,
  Lacking,  ///< A device would serve it, so the run is a failure even if the program goes on.
  Machine,  ///< The same, for want of memory here.
};

/// Ends a call with an error code.
struct Refusal : std::runtime_error {
  Refusal(int code, const std::string& reason, Blame level = Blame::Error, std::vector<Note> places = {})
      : std::runtime_error(reason), status(code), blame(level), notes(std::move(places)) {}

  int status;
  Blame blame;
  std::vector<Note> notes;
  FindingKind kind = FindingKind::ApiMisuse;
};

template <class... Values>
void require(bool condition, int status, fmt::format_string<const Values&...> reason,
             const Values&... values) {
  if (!condition) throw Refusal(status, fmt::format(reason, values...));
}

[[noreturn]] inline void refuse_lacking(int status, std::string_view what) {
  throw Refusal(status, fmt::format("Kernscope does not support {}", what), Blame::Lacking);
}

/// The one lock. Whenever it is open, the host is watched.
class Gate {
 public:
  void lock();
  /// For a helper. It lets the program go first, and does not sleep on the lock, since waking it would end a
  /// close watch.
  bool try_lock_unless(bool (*must_stay_out)());
  void unlock() { leave(false); }
  void leave(bool returns_to_program);
  [[nodiscard]] bool is_held_here() const { return holder_ == ::pthread_self(); }

  std::mutex mutex;  ///< Alone, it is for a signal's handler.

 private:
  std::atomic<pthread_t> holder_ = 0;
  std::atomic<int> entering_ = 0;  ///< Threads between the end of their close watch and the lock.
};

Gate& gate();

/// Runs `work` under the lock, reports a refusal, and returns the call's status. Work of Kernscope's own
/// refuses nothing, and needs no `status_name`.
int serve(const char* call, const std::function<void()>& work, std::string (*status_name)(int));

// The rest are for `work`.
Session& session();
std::string_view current_call();
/// For what a command has thrown after its call had returned.
void report_late_failure(std::string_view call, const std::exception_ptr& failure);
/// Calls the program back once the lock is released, since it may call us in turn.
void call_later(std::function<void()> callback);
void run_deferred_calls();
/// Lets other threads in until `is_done` holds, or the time is up. Returns whether it holds.
bool wait_until(const std::function<bool()>& is_done, std::optional<std::chrono::milliseconds> limit = {});
/// It needs no lock.
bool has_waiters();
void wake_waiters();

}  // namespace kernscope::core::exec
