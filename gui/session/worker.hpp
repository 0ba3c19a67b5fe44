#pragma once

#include <QObject>
#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

#include "model/backend/backend.hpp"
#include "model/report/report.hpp"

namespace kernscope::core::gui {

/// Does jobs in order on a thread of its own. All its calls, and all replies, are on the GUI's thread.
class Worker {
 public:
  using Reply = std::function<void()>;
  using Job = std::function<Reply()>;
  using Complaint = std::function<void(const Failure&)>;

  /// `on_change` is told when it becomes busy or idle.
  explicit Worker(std::function<void()> on_change = {}) : on_change_(std::move(on_change)) {}
  ~Worker();

  /// A job that throws is complained of. One that `runs_kernels` is dropped by a stop.
  void post(Job job, Complaint complain, bool runs_kernels = false);
  /// Interrupts the present job.
  void stop();
  /// Interrupts the last job so far that runs kernels, even if that has yet to begin, and drops none.
  void interrupt();
  /// The same, and no job so far gets its reply.
  void abandon();
  [[nodiscard]] bool is_busy() const { return unanswered_ != 0; }

  /// For jobs to give to their back ends.
  RunControl control;

 private:
  struct Entry {
    Job job;
    Complaint complain;
    bool runs_kernels = false;
    std::uint64_t era = 0;
    bool is_interrupted = false;
  };

  void serve(const std::stop_token& over);

  std::function<void()> on_change_;
  QObject mailbox_;
  int unanswered_ = 0;
  std::uint64_t era_ = 0;
  std::mutex mutex_;
  std::condition_variable_any changed_;
  std::deque<Entry> waiting_;
  std::jthread thread_{[this](const std::stop_token& over) { serve(over); }};
};

}  // namespace kernscope::core::gui
