#include "exec/opencl/event.hpp"

#include <algorithm>

#include "exec/common/callbacks.hpp"
#include "exec/opencl/device.hpp"
#include "exec/opencl/dispatch.hpp"

namespace kernscope::core::exec::opencl {
namespace {

cl_event create_user_event(cl_context context) {
  const auto event = make_in<Event>(find<Context>(context));
  event->command = submit({}, {}, &exec::Command::stay_open);
  return publish(event);
}

/// A program that sees that a command is complete has waited for it.
cl_int seen_status(const Event& event) {
  if (event.command->is_done) tell_host(event.command->moment);
  return event.status;
}

void set_status(cl_event id, cl_int status) {
  const auto event = find<Event>(id);
  require(event->type == CL_COMMAND_USER, CL_INVALID_EVENT, "the event is a command's, and no user event");
  require(status <= CL_COMPLETE, CL_INVALID_VALUE, "status {} is neither CL_COMPLETE nor negative", status);
  require(!event->has_ended(), CL_INVALID_OPERATION, "the event's status has been set before");
  event->advance(status);
  finish_on_host(*event->command);
}

void add_callback(cl_event id, cl_int status, void (*function)(cl_event, cl_int, void*), void* user_data) {
  const auto event = find<Event>(id);
  require(function != nullptr, CL_INVALID_VALUE, "the callback is null");
  require(status >= CL_COMPLETE && status <= CL_SUBMITTED, CL_INVALID_VALUE,
          "status {} is none of CL_SUBMITTED, CL_RUNNING and CL_COMPLETE", status);
  const exec::Command& command = *event->command;
  // A device would still be busy, so the program may hold a lock that the callback needs.
  if (status == CL_COMPLETE && event->queue && !(command.is_done && host_moment().covers(command.moment))) {
    submit_callback(Frontier(event->command), [=] { function(id_of(event), event->status, user_data); });
    return;
  }
  event->callbacks.push_back({status, function, user_data});
  event->call_back();
}

void wait(cl_uint count, const cl_event* ids) { wait_for(find_events(count, ids)); }

Reply event_info(cl_event id, cl_event_info name) {
  const auto event = find<Event>(id);
  switch (name) {
    case CL_EVENT_COMMAND_QUEUE: return Reply::pointer(id_of(event->queue));
    case CL_EVENT_COMMAND_TYPE: return Reply::of<cl_command_type>(event->type);
    case CL_EVENT_COMMAND_EXECUTION_STATUS: return Reply::of<cl_int>(seen_status(*event));
    default: return event->common_info(name, CL_EVENT_CONTEXT, CL_EVENT_REFERENCE_COUNT);
  }
}

Reply profiling_info(cl_event id, cl_profiling_info name) {
  const auto event = find<Event>(id);
  const auto need = [](bool condition, const char* reason) {
    if (!condition) throw Refusal(CL_PROFILING_INFO_NOT_AVAILABLE, reason, Blame::Warning);
  };
  need(event->queue != nullptr, "a user event has no times");
  need((event->queue->flags & CL_QUEUE_PROFILING_ENABLE) != 0, "its queue lacks CL_QUEUE_PROFILING_ENABLE");
  need(seen_status(*event) == CL_COMPLETE, "its command is not complete");
  switch (name) {
    case CL_PROFILING_COMMAND_QUEUED: return Reply::of<cl_ulong>(event->times[CL_QUEUED]);
    case CL_PROFILING_COMMAND_SUBMIT: return Reply::of<cl_ulong>(event->times[CL_SUBMITTED]);
    case CL_PROFILING_COMMAND_START: return Reply::of<cl_ulong>(event->times[CL_RUNNING]);
    case CL_PROFILING_COMMAND_END:
    case CL_PROFILING_COMMAND_COMPLETE: return Reply::of<cl_ulong>(event->times[CL_COMPLETE]);
    default: refuse_query(name);
  }
}

}  // namespace

void Event::advance(cl_int next) {
  status = next;
  times.at(std::max(next, CL_COMPLETE)) = time_now();
  call_back();
}

void Event::call_back() {
  const auto is_due = [this](const Callback& callback) { return status <= callback.status; };
  for (const Callback& callback : callbacks) {
    if (!is_due(callback)) continue;
    call_later([event = shared_from_this(), callback, told = has_failed() ? status : callback.status] {
      callback.function(id_of(event), told, callback.user_data);
    });
  }
  std::erase_if(callbacks, is_due);
}

Events find_events(cl_uint count, const cl_event* ids) {
  require(count != 0 && ids != nullptr, CL_INVALID_VALUE, "no event is given");
  Events events{find<Event>(ids[0])};
  for (cl_uint i = 1; i < count; ++i) events.push_back(find_in<Event>(events.front()->context, ids[i]));
  return events;
}

void wait_for(const Events& events) {
  Frontier all;
  for (const auto& event : events) all.add(event->command);
  exec::wait_for(all);
  give_way_to_callbacks();
  if (std::ranges::any_of(events, &Event::has_failed))
    throw Refusal(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST, "an awaited event has failed",
                  Blame::Warning);
}

void serve_events(cl_icd_dispatch& table) {
  KERNSCOPE_SERVE(clCreateUserEvent, create_user_event);
  KERNSCOPE_SERVE(clSetUserEventStatus, set_status);
  KERNSCOPE_SERVE(clSetEventCallback, add_callback);
  KERNSCOPE_SERVE(clWaitForEvents, wait);
  KERNSCOPE_SERVE(clRetainEvent, retain<Event>);
  KERNSCOPE_SERVE(clReleaseEvent, release<Event>);
  KERNSCOPE_SERVE(clGetEventInfo, event_info);
  KERNSCOPE_SERVE(clGetEventProfilingInfo, profiling_info);
}

}  // namespace kernscope::core::exec::opencl
