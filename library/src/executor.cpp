#include "library/src/executor.hpp"

#include <algorithm>

#include "library/src/boundary.hpp"
#include "model/backend/default_arithmetic.hpp"

namespace kernscope::v1::detail {
namespace {

/// Waking a thread costs more than a small launch. So while commands keep coming, it looks for them itself.
constexpr std::chrono::microseconds kNap(200);

void run(Command& command) {
  for (const std::shared_ptr<Command>& earlier : command.after) {
    earlier->executor->finish(*earlier);
    if (!command.failure) command.failure = earlier->failure;
  }
  try {
    const DefaultArithmetic arithmetic;
    if (!command.failure) command.work(command);
  } catch (const std::exception& error) {
    command.failure = std::make_shared<Failure>();
    command.failure->error = translate_exception();
    command.failure->message = error.what();
  }
  // What it holds goes now, and outside the lock, since an array that goes submits a command.
  command.work = nullptr;
  command.after.clear();
}

}  // namespace

void Executor::submit(const std::shared_ptr<Command>& command) {
  command->executor = shared_from_this();
  {
    const std::scoped_lock lock(mutex_);
    if (!thread_.joinable()) thread_ = std::thread([this] { serve(); });
    command->number = ++submitted_;
    pending_.push_back(command);
    if (!is_asleep_) return;
  }
  has_work_.notify_one();
}

void Executor::submit_first(std::function<void()> work) {
  const auto command = std::make_shared<Command>();
  command->work = [work = std::move(work)](Command&) { work(); };
  const std::scoped_lock lock(mutex_);
  if (is_closed_) return;
  pending_.push_front(command);
  if (is_asleep_) has_work_.notify_one();
}

void Executor::run_next(std::unique_lock<std::mutex>& lock) {
  const std::shared_ptr<Command> command = std::move(pending_.front());
  pending_.pop_front();
  is_busy_ = true;
  lock.unlock();
  run(*command);
  lock.lock();
  is_busy_ = false;
  if (command->failure && command->queue != 0) failed_.push_back(command);
  finished_ = std::max(finished_, command->number);
  command->is_done = true;
  if (finished_ >= awaited_ || pending_.empty()) wake_waiters();
}

void Executor::wake_waiters() {
  awaited_ = UINT64_MAX;
  progressed_.notify_all();
}

void Executor::serve() {
  std::unique_lock lock(mutex_);
  const auto can_run = [&] { return !is_busy_ && !pending_.empty(); };
  for (std::uint64_t seen = 0; !is_closed_;) {
    if (can_run()) {
      run_next(lock);
    } else if (std::exchange(seen, submitted_) != submitted_) {
      has_work_.wait_for(lock, kNap);
    } else {
      is_asleep_ = true;
      has_work_.wait(lock);
      is_asleep_ = false;
    }
  }
}

void Executor::work_until(std::uint64_t number, std::unique_lock<std::mutex>& lock) {
  while (finished_ < number) {
    if (is_busy_) {
      awaited_ = std::min(awaited_, number);
      progressed_.wait(lock);
    } else {
      run_next(lock);
    }
  }
  if (is_asleep_ && !is_busy_ && !pending_.empty()) has_work_.notify_one();
}

void Executor::finish(const Command& command) {
  if (command.is_done) return;
  std::unique_lock lock(mutex_);
  work_until(command.number, lock);
}

std::uint64_t Executor::finish_all() {
  std::unique_lock lock(mutex_);
  const std::uint64_t last = submitted_;
  work_until(last, lock);
  return last;
}

void Executor::throw_unreported(std::uint64_t number, const std::function<bool(const Command&)>& concerns) {
  const std::scoped_lock lock(mutex_);
  std::shared_ptr<Failure> oldest;
  std::erase_if(failed_, [&](const std::shared_ptr<Command>& command) {
    Failure& failure = *command->failure;
    if (failure.is_reported || command->number > number || !concerns(*command))
      return failure.is_reported.load();
    if (!oldest) oldest = command->failure;
    if (failure.message == oldest->message) failure.is_reported = true;
    return failure.is_reported.load();
  });
  if (oldest) std::rethrow_exception(oldest->error);
}

std::vector<std::string> Executor::close() {
  std::unique_lock lock(mutex_);
  while (is_busy_ || !pending_.empty()) {
    if (is_busy_) {
      progressed_.wait(lock);
    } else {
      run_next(lock);
    }
  }
  is_closed_ = true;
  lock.unlock();
  has_work_.notify_one();
  if (thread_.joinable()) thread_.join();
  std::vector<std::string> messages;
  for (const std::shared_ptr<Command>& command : std::exchange(failed_, {})) {
    const std::string& message = command->failure->message;
    if (!command->failure->is_reported.exchange(true) && std::ranges::count(messages, message) == 0)
      messages.push_back(message);
  }
  return messages;
}

}  // namespace kernscope::v1::detail
