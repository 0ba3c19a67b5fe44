#include "emulator/runtime/scheduler/thread_pool.hpp"

#include <pthread.h>

#include <algorithm>
#include <utility>

#include "model/support/cores.hpp"
#include "model/support/helper_thread.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {
namespace {

/// A forked child has none of the threads, though the condition variables still count them as waiting.
bool helpers_are_lost = false;

void watch_for_forks() {
  [[maybe_unused]] static const int status =
      ::pthread_atfork(nullptr, nullptr, [] { helpers_are_lost = true; });
}

/// Waking from sleep takes about this long, and launches often come in quick succession.
constexpr double kAlertSeconds = 50e-6;

/// Like `signal.wait`, but stays awake for a moment first.
template <class Condition>
void wait_alertly(std::condition_variable& signal, std::unique_lock<std::mutex>& lock,
                  const Condition& is_ready) {
  for (const Stopwatch clock; !is_ready() && clock.seconds() < kAlertSeconds;) {
    lock.unlock();
    std::this_thread::yield();
    lock.lock();
  }
  signal.wait(lock, is_ready);
}

}  // namespace

ThreadPool::ThreadPool(unsigned size) : size_(size != 0 ? size : available_cores()) {}

ThreadPool::~ThreadPool() {
  {
    const std::scoped_lock lock(mutex_);
    closing_ = true;
  }
  wake_.notify_all();
  for (std::thread& helper : helpers_) helper.join();
}

void ThreadPool::attempt(const std::function<void()>& work) {
  try {
    work();
  } catch (...) {
    const std::scoped_lock lock(mutex_);
    if (!failure_) failure_ = std::current_exception();
  }
}

void ThreadPool::serve() {
  std::unique_lock lock(mutex_);
  while (true) {
    wait_alertly(wake_, lock, [&] { return closing_ || wanted_ > 0; });
    if (closing_) return;
    --wanted_;
    ++busy_;
    const std::function<void()>& work = *work_;
    lock.unlock();
    attempt(work);
    lock.lock();
    if (--busy_ == 0) finished_.notify_one();
  }
}

void ThreadPool::run(unsigned threads, const std::function<void()>& work) {
  const unsigned helpers = std::clamp(threads, 1U, size_) - 1;
  if (helpers_are_lost) {
    work();
    return;
  }
  if (helpers > 0) watch_for_forks();
  while (helpers_.size() < helpers) helpers_.push_back(helper_thread([this] { serve(); }));
  std::unique_lock lock(mutex_);
  work_ = &work;
  wanted_ = helpers;
  lock.unlock();
  if (helpers > 0) wake_.notify_all();
  attempt(work);
  lock.lock();
  wanted_ = 0;
  wait_alertly(finished_, lock, [&] { return busy_ == 0; });
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
}

}  // namespace kernscope::core::emulator
