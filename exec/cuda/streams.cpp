#include "exec/cuda/streams.hpp"

#include <chrono>
#include <optional>

#include "exec/cuda/context.hpp"

namespace kernscope::core::exec::cuda {
namespace {

constexpr Address kPerThreadStream = 2;
constexpr int kGreatestPriority = -5;
constexpr unsigned kNonBlocking = 1;
constexpr unsigned kEventFlags = 7;
constexpr unsigned kDisableTiming = 2;
constexpr unsigned kInterprocess = 4;

struct StreamSettings {
  unsigned flags = 0;
  int priority = 0;
};

struct Stream : Resource {
  static constexpr std::string_view kNoun = "stream";
  StreamSettings settings;
};

struct Event : Resource {
  static constexpr std::string_view kNoun = "event";
  unsigned flags = 0;
  std::optional<std::chrono::steady_clock::time_point> time;
};

StreamSettings settings_of(Handle stream) {
  current_context();
  return address_of(stream) <= kPerThreadStream ? StreamSettings{} : find<Stream>(stream).settings;
}

std::chrono::steady_clock::time_point time_of(Handle handle) {
  const auto& event = find<Event>(handle);
  require((event.flags & kDisableTiming) == 0, kInvalidHandle, "an event was made with timing disabled");
  if (!event.time) throw Refusal(kInvalidHandle, "an event has never been recorded");
  return *event.time;
}

Handle context_of(Handle stream) {
  use_stream(stream);
  return address_of(stream) <= kPerThreadStream ? current_context().handle : find<Stream>(stream).owner;
}

void get_stream_context(Handle stream, Handle* context) { give(context, context_of(stream)); }

void require_internal(unsigned flags) {
  require_flags(flags, 1);
  require(flags == 0, kIllegalState, "an event can be external only while its stream is captured");
}

}  // namespace

void use_stream(Handle stream) { settings_of(stream); }

void get_priority_range(int* least, int* greatest) {
  give_if_asked(least, 0);
  give_if_asked(greatest, kGreatestPriority);
}

void create_stream_with_priority(Handle* stream, unsigned flags, int priority) {
  require_flags(flags, kNonBlocking);
  give(stream, nullptr);
  auto& made = publish<Stream>(current_context().handle);
  made.settings = {flags, std::clamp(priority, kGreatestPriority, 0)};
  *stream = made.handle;
}

void create_stream(Handle* stream, unsigned flags) { create_stream_with_priority(stream, flags, 0); }
void destroy_stream(Handle stream) { destroy_handle<Stream>(stream); }
void get_stream_flags(Handle stream, unsigned* flags) { give(flags, settings_of(stream).flags); }
void get_stream_priority(Handle stream, int* priority) { give(priority, settings_of(stream).priority); }

void get_stream_id(Handle stream, std::uint64_t* id) {
  use_stream(stream);
  give(id, address_of(stream));
}

void get_stream_device(Handle stream, int* device) {
  use_stream(stream);
  give(device, 0);
}

void get_capture_status(Handle stream, int* status) {
  use_stream(stream);
  give(status, 0);
}

void wait_for_event(Handle stream, Handle event, unsigned flags) {
  require_internal(flags);
  use_stream(stream);
  find<Event>(event);
}

void call_host_function(Handle stream, void (*function)(void*), void* data) {
  use_stream(stream);
  require(function != nullptr, kInvalidValue, "the function is null");
  call_later([=] { function(data); });
}

void add_callback(Handle stream, void (*function)(Handle, int, void*), void* data, unsigned flags) {
  require_flags(flags, 0);
  use_stream(stream);
  require(function != nullptr, kInvalidValue, "the function is null");
  call_later([=] { function(stream, 0, data); });
}

void create_event(Handle* event, unsigned flags) {
  require_flags(flags, kEventFlags);
  require((flags & (kInterprocess | kDisableTiming)) != kInterprocess, kInvalidValue,
          "an interprocess event must have timing disabled");
  give(event, nullptr);
  auto& made = publish<Event>(current_context().handle);
  made.flags = flags;
  *event = made.handle;
}

void destroy_event(Handle event) { destroy_handle<Event>(event); }

void record_event(Handle event, Handle stream) {
  Handle context = context_of(stream);
  auto& recorded = find<Event>(event);
  require(recorded.owner == context, kInvalidHandle, "the event and the stream belong to different contexts");
  recorded.time = std::chrono::steady_clock::now();
}

void record_event_with_flags(Handle event, Handle stream, unsigned flags) {
  require_internal(flags);
  record_event(event, stream);
}

void await_event(Handle event) {
  if (const int fault = find<Context>(find<Event>(event).owner).settings.fault; fault != 0)
    throw Refusal(fault, "", Blame::None);
}

void get_elapsed_time(float* milliseconds, Handle start, Handle end) {
  give(milliseconds, std::chrono::duration<float, std::milli>(time_of(end) - time_of(start)).count());
}

KERNSCOPE_DRIVER(cuCtxGetStreamPriorityRange, get_priority_range)
KERNSCOPE_DRIVER(cuStreamCreate, create_stream)
KERNSCOPE_DRIVER(cuStreamCreateWithPriority, create_stream_with_priority)
KERNSCOPE_DRIVER(cuStreamDestroy_v2, destroy_stream)
KERNSCOPE_DRIVER(cuStreamQuery, use_stream)
KERNSCOPE_DRIVER(cuStreamSynchronize, use_stream)
KERNSCOPE_DRIVER(cuStreamGetFlags, get_stream_flags)
KERNSCOPE_DRIVER(cuStreamGetPriority, get_stream_priority)
KERNSCOPE_DRIVER(cuStreamGetId, get_stream_id)
KERNSCOPE_DRIVER(cuStreamGetDevice, get_stream_device)
KERNSCOPE_DRIVER(cuStreamGetCtx, get_stream_context)
KERNSCOPE_DRIVER(cuStreamGetCtx_v2, [](Handle stream, Handle* context, Handle* green_context) {
  get_stream_context(stream, context);
  give_if_asked(green_context, nullptr);
})
KERNSCOPE_DRIVER(cuStreamIsCapturing, get_capture_status)
KERNSCOPE_DRIVER(cuStreamWaitEvent, wait_for_event)
KERNSCOPE_DRIVER(cuStreamAddCallback, add_callback)
KERNSCOPE_DRIVER(cuLaunchHostFunc, call_host_function)
KERNSCOPE_DRIVER(cuEventCreate, create_event)
KERNSCOPE_DRIVER(cuEventDestroy_v2, destroy_event)
KERNSCOPE_DRIVER(cuEventRecord, record_event)
KERNSCOPE_DRIVER(cuEventRecordWithFlags, record_event_with_flags)
KERNSCOPE_DRIVER(cuEventQuery, await_event)
KERNSCOPE_DRIVER(cuEventSynchronize, await_event)
KERNSCOPE_DRIVER(cuEventElapsedTime, get_elapsed_time)
KERNSCOPE_DRIVER(cuEventElapsedTime_v2, get_elapsed_time)

}  // namespace kernscope::core::exec::cuda
