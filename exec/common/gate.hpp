#pragma once

#include <fmt/core.h>

#include <functional>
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

/// Runs `work` under the lock, reports a refusal, and returns the call's status.
int serve(const char* call, const std::function<void()>& work, std::string (*status_name)(int));

// The rest are for `work`.
Session& session();
/// Calls the program back once the lock is released, since it may call us in turn.
void call_later(std::function<void()> callback);
/// Lets other threads in until `is_done` holds.
void wait_until(const std::function<bool()>& is_done);
void wake_waiters();

}  // namespace kernscope::core::exec
