#include "exec/opencl/command.hpp"

#include <algorithm>

#include "exec/common/session.hpp"
#include "model/report/attempt.hpp"

namespace kernscope::core::exec::opencl {
namespace {

cl_int status_after(const std::function<void()>& work) {
  cl_int status = CL_OUT_OF_RESOURCES;
  Report report = attempt("", [&](Report&) {
    try {
      work();
      status = CL_COMPLETE;
    } catch (const Refusal& refusal) {
      status = refusal.status;
    }
  });
  for (Failure& failure : report.failures) session().report(std::move(failure));
  return status;
}

void carry_out(Event& event, const Events& waits, const std::function<void()>& work) {
  if (std::ranges::any_of(waits, &Event::has_failed)) {
    event.advance(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return;
  }
  event.advance(CL_SUBMITTED);
  event.advance(CL_RUNNING);
  event.advance(status_after(work));
}

}  // namespace

Command::Command(cl_command_queue queue, const EventArguments& events)
    : queue_(opencl::find<Queue>(queue)), made_(events.made) {
  require_list(static_cast<const void*>(events.waits), events.count, "events to wait for",
               CL_INVALID_EVENT_WAIT_LIST);
  for (cl_uint i = 0; i < events.count; ++i)
    waits_.push_back(find_in<Event>(queue_->context, events.waits[i], CL_INVALID_EVENT_WAIT_LIST));
}

void Command::submit(cl_command_type type, cl_bool is_blocking, exec::Command::Work work) const {
  const auto event = make_in<Event>(queue_->context);
  event->queue = queue_;
  event->type = type;
  event->advance(CL_QUEUED);
  const bool is_barrier = type == CL_COMMAND_BARRIER;
  const bool follows_all = (is_barrier || type == CL_COMMAND_MARKER) && waits_.empty();
  Frontier after = follows_all ? queue_->all : queue_->barrier;
  for (const auto& awaited : waits_) after.add(awaited->command);
  Origin origin = work
                      ? Origin::here({queue_->is_in_order() ? "queue" : "out-of-order queue", queue_->number})
                      : Origin{};
  origin.is_blocking = is_blocking != CL_FALSE;
  event->command = exec::submit(std::move(origin), std::move(after),
                                [event, waits = waits_, work = std::move(work)](exec::Command& command) {
                                  carry_out(*event, waits, [&] {
                                    if (work) work(command);
                                  });
                                });
  queue_->all.add(event->command);
  if (is_barrier || queue_->is_in_order()) queue_->barrier = Frontier(event->command);
  // Its cause has been reported. Few programs look at events, so the call fails too.
  if (event->has_failed() && event->status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    throw Refusal(event->status, "the command has failed", Blame::None);
  if (is_blocking != CL_FALSE) wait_for({event});
  if (made_ != nullptr) *made_ = publish(event);
}

}  // namespace kernscope::core::exec::opencl
