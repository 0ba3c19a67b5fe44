#pragma once

#include <atomic>
#include <condition_variable>
#include <deque>
#include <exception>
#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "kernscope/v1/errors.hpp"

namespace kernscope::v1::detail {

class Executor;

/// Shared by a command and those that it kept from running, so that one wait reports it for all.
struct Failure {
  std::exception_ptr error;
  std::string message;
  std::atomic<bool> is_reported = false;
};

struct Command {
  std::function<void(Command&)> work;
  std::uint64_t queue = 0;  ///< 0 for the library's own commands, whose errors no other wait throws.
  std::vector<std::uint64_t> arrays;  ///< The ids of the memories that it uses.
  std::vector<std::shared_ptr<Command>> after;

  std::shared_ptr<Executor> executor;
  std::uint64_t number = 0;
  std::atomic<bool> is_done = false;
  // These may be read once it is done.
  std::shared_ptr<Failure> failure;
  std::vector<Finding> findings;
  std::string output;
  double seconds = 0;
};

/// Carries out one back end's commands, one at a time and in the order of their submission. It has a thread,
/// but a caller that waits does the work itself, which spares two thread switches.
class Executor : public std::enable_shared_from_this<Executor> {
 public:
  void submit(const std::shared_ptr<Command>& command);
  /// For freeing memory, which must not wait behind the commands that will need it. Errors are dropped.
  void submit_first(std::function<void()> work);

  /// Returns when it is done, and throws nothing.
  void finish(const Command& command);
  /// Finishes all commands so far, and returns the last one's number.
  std::uint64_t finish_all();

  /// Throws the oldest unreported error among the commands up to `number` that `concerns` accepts. Repeats of
  /// it count as reported too.
  void throw_unreported(std::uint64_t number, const std::function<bool(const Command&)>& concerns);

  /// Finishes all commands, takes no more, and returns the messages of the errors that no wait threw.
  std::vector<std::string> close();

 private:
  void serve();
  void run_next(std::unique_lock<std::mutex>& lock);
  void wake_waiters();
  void work_until(std::uint64_t number, std::unique_lock<std::mutex>& lock);

  std::mutex mutex_;
  std::condition_variable has_work_;
  std::condition_variable progressed_;
  std::deque<std::shared_ptr<Command>> pending_;
  std::vector<std::shared_ptr<Command>> failed_;
  std::uint64_t submitted_ = 0;
  std::uint64_t finished_ = 0;
  std::uint64_t awaited_ = UINT64_MAX;  ///< The first command that a sleeping caller waits for.
  bool is_busy_ = false;
  bool is_asleep_ = false;  ///< The thread, until it is woken.
  bool is_closed_ = false;
  std::thread thread_;
};

}  // namespace kernscope::v1::detail
