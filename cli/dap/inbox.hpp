#pragma once

#include <condition_variable>
#include <deque>

#include "cli/dap/channel.hpp"
#include "model/backend/backend.hpp"

namespace kernscope::core::cli::dap {

/// Takes in requests on a thread of its own, and stops the debugger for those that cannot wait.
class Inbox {
 public:
  Inbox(Channel& channel, RunControl& control) : channel_(channel), control_(control) {}

  /// The reading thread's work. It ends with the input, or after `disconnect`.
  void read_all();

  /// Waits for a request. Nothing after the last.
  std::optional<Json> take();
  /// The first waiting change of breakpoints, unless the client wants a pause.
  std::optional<Json> take_breakpoints();
  [[nodiscard]] bool wants_pause();
  /// After the last request: what was wrong with the input, if anything.
  [[nodiscard]] const std::string& fault() const { return fault_; }

  /// Until `end_motion`, a request for the threads gets that answer. A motion that `can_resume` is
  /// interrupted for a change of breakpoints.
  void begin_motion(Json threads, bool can_resume);
  void end_motion();

 private:
  [[nodiscard]] bool wants_pause_locked() const;
  void attend_during_motion();

  Channel& channel_;
  RunControl& control_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::deque<Json> waiting_;
  std::optional<Json> threads_;  ///< During a motion.
  bool can_resume_ = false;
  bool has_ended_ = false;
  bool is_closed_ = false;     ///< The last request has been answered.
  bool is_abandoned_ = false;  ///< The client has left, and the work that it asked for has had its time.
  std::string fault_;
};

}  // namespace kernscope::core::cli::dap
