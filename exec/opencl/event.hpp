#pragma once

#include <array>

#include "exec/opencl/queue.hpp"

namespace kernscope::core::exec::opencl {

struct Event : Member, std::enable_shared_from_this<Event> {
  using Id = cl_event;
  static constexpr Kind kKind{"event", CL_INVALID_EVENT};

  struct Callback {
    cl_int status;
    void (*function)(cl_event, cl_int, void*);
    void* user_data;
  };

  [[nodiscard]] bool has_ended() const { return status <= CL_COMPLETE; }
  [[nodiscard]] bool has_failed() const { return status < 0; }
  /// Notes the time, and calls back whoever waits for this status.
  void advance(cl_int next);
  void call_back();

  std::shared_ptr<Queue> queue;  ///< Null for a user event.
  cl_command_type type = CL_COMMAND_USER;
  cl_int status = CL_SUBMITTED;
  std::array<cl_ulong, CL_QUEUED + 1> times{};  ///< By status.
  std::vector<Callback> callbacks;
  CommandPtr command;
};

using Events = std::vector<std::shared_ptr<Event>>;

/// At least one, and all of one context.
Events find_events(cl_uint count, const cl_event* ids);
/// Refuses if one of them has failed.
void wait_for(const Events& events);

}  // namespace kernscope::core::exec::opencl
