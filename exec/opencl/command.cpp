#include "exec/opencl/command.hpp"

#include <algorithm>
#include <list>

#include "exec/common/session.hpp"
#include "model/report/attempt.hpp"

namespace kernscope::core::exec::opencl {
namespace {

struct Waiting {
  std::shared_ptr<Event> event;
  Events waits;
  std::function<void()> work;
};

/// In the order of their submission, so each depends only on earlier ones.
std::list<Waiting>& waiting_commands() {
  static auto* const instance = new std::list<Waiting>;
  return *instance;
}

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

void carry_out(const Waiting& command) {
  Event& event = *command.event;
  --event.queue->unfinished;
  if (std::ranges::any_of(command.waits, &Event::has_failed)) {
    event.advance(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    return;
  }
  event.advance(CL_SUBMITTED);
  event.advance(CL_RUNNING);
  event.advance(status_after(command.work));
}

/// For each queue in which a command still waits: whether that holds back all later ones.
std::map<const Queue*, bool>& held_queues() {
  static auto* const instance = new std::map<const Queue*, bool>;
  return *instance;
}

/// All earlier commands must have had their turn.
bool run_if_ready(const Waiting& command) {
  const Event& event = *command.event;
  const bool is_barrier = event.type == CL_COMMAND_BARRIER;
  const bool follows_all = (is_barrier || event.type == CL_COMMAND_MARKER) && command.waits.empty();
  const auto earlier = held_queues().find(event.queue.get());
  if ((earlier != held_queues().end() && (earlier->second || follows_all)) ||
      !std::ranges::all_of(command.waits, &Event::has_ended)) {
    held_queues()[event.queue.get()] |=
        is_barrier || (event.queue->flags & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE) == 0;
    return false;
  }
  carry_out(command);
  return true;
}

}  // namespace

Command::Command(cl_command_queue queue, const EventArguments& events)
    : queue_(opencl::find<Queue>(queue)), made_(events.made) {
  require_list(static_cast<const void*>(events.waits), events.count, "events to wait for",
               CL_INVALID_EVENT_WAIT_LIST);
  for (cl_uint i = 0; i < events.count; ++i)
    waits_.push_back(find_in<Event>(queue_->context, events.waits[i], CL_INVALID_EVENT_WAIT_LIST));
}

void Command::submit(cl_command_type type, cl_bool is_blocking, std::function<void()> work) const {
  const auto event = make_in<Event>(queue_->context);
  event->queue = queue_;
  event->type = type;
  event->advance(CL_QUEUED);
  ++queue_->unfinished;
  if (Waiting command{event, waits_, std::move(work)}; !run_if_ready(command))
    waiting_commands().push_back(std::move(command));
  // Its cause has been reported. Few programs look at events, so the call fails too.
  if (event->has_failed() && event->status != CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST)
    throw Refusal(event->status, "the command has failed", Blame::None);
  if (is_blocking != CL_FALSE) wait_for({event});
  if (made_ != nullptr) *made_ = publish(event);
}

void run_ready_commands() {
  held_queues().clear();
  waiting_commands().remove_if(run_if_ready);
}

}  // namespace kernscope::core::exec::opencl
