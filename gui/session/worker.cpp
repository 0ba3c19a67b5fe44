#include "gui/session/worker.hpp"

#include <algorithm>

#include "model/report/attempt.hpp"

namespace kernscope::core::gui {

Worker::~Worker() {
  thread_.request_stop();
  stop();
}

void Worker::post(Job job, Complaint complain, bool runs_kernels) {
  {
    const std::scoped_lock lock(mutex_);
    waiting_.push_back({std::move(job), std::move(complain), runs_kernels, era_});
  }
  changed_.notify_one();
  if (unanswered_++ == 0 && on_change_) on_change_();
}

void Worker::stop() {
  const std::scoped_lock lock(mutex_);
  control.cancel = CancelReason::Interrupt;
  for (Entry& entry : waiting_) {
    if (entry.runs_kernels) entry.job = {};
  }
}

void Worker::interrupt() {
  const std::scoped_lock lock(mutex_);
  const auto last = std::ranges::find(waiting_.rbegin(), waiting_.rend(), true, &Entry::runs_kernels);
  if (last != waiting_.rend()) last->is_interrupted = true;
  if (last == waiting_.rend()) control.cancel = CancelReason::Interrupt;
}

void Worker::abandon() {
  ++era_;
  stop();
}

void Worker::serve(const std::stop_token& over) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, over, [&] { return !waiting_.empty(); }) && !over.stop_requested()) {
    const Entry entry = std::move(waiting_.front());
    waiting_.pop_front();
    control.cancel = entry.is_interrupted ? CancelReason::Interrupt : CancelReason::None;
    control.groups_total = 0;
    lock.unlock();
    Reply reply;
    const Report report = attempt("", [&](Report&) { reply = entry.job ? entry.job() : Reply(); });
    if (!report.failures.empty())
      reply = [complain = entry.complain, failure = report.failures.front()] { complain(failure); };
    const auto deliver = [this, reply, era = entry.era] {
      if (reply && era == era_) reply();
      if (--unanswered_ == 0 && on_change_) on_change_();
    };
    QMetaObject::invokeMethod(&mailbox_, deliver, Qt::QueuedConnection);
    lock.lock();
  }
}

}  // namespace kernscope::core::gui
