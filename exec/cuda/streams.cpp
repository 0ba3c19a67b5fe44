#include "exec/cuda/streams.hpp"

#include <chrono>
#include <optional>

#include "exec/common/callbacks.hpp"
#include "exec/common/releases.hpp"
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
  std::shared_ptr<Tail> tail;
};

struct Event : Resource {
  static constexpr std::string_view kNoun = "event";
  unsigned flags = 0;
  // Of its latest record. One that has none is waited for in no time.
  Frontier point;
  std::shared_ptr<std::chrono::steady_clock::time_point> time;
};

StreamSettings settings_of(Handle stream) {
  current_context();
  return address_of(stream) <= kPerThreadStream ? StreamSettings{} : find<Stream>(stream).settings;
}

const Event& timed_event(Handle handle) {
  const auto& event = find<Event>(handle);
  require((event.flags & kDisableTiming) == 0, kInvalidHandle, "an event was made with timing disabled");
  if (!event.time) throw Refusal(kInvalidHandle, "an event has never been recorded");
  return event;
}

/// An answer of yes is as good as a wait.
void query(Frontier point) {
  if (!point.is_reached()) give_way();
  if (!point.is_reached()) throw Refusal(kNotReady, "", Blame::None);
  tell_host(point.moment());
}

void use_stream(Handle stream) { settings_of(stream); }

void get_stream_context(Handle stream, Handle* context) { give(context, Queue(stream).context); }

void require_internal(unsigned flags) {
  require_flags(flags, 1);
  require(flags == 0, kIllegalState, "an event can be external only while its stream is captured");
}

}  // namespace

Queue::Queue(Handle stream) {
  const Context& current = current_context();
  if (address_of(stream) > kPerThreadStream) {
    const auto& named = find<Stream>(stream);
    tail_ = named.tail;
    order_ = find<Context>(context = named.owner).order;
    return;
  }
  context = current.handle;
  order_ = current.order;
  const bool is_own = stream == nullptr ? means_per_thread_stream() : address_of(stream) == kPerThreadStream;
  tail_ = is_own ? order_->of_this_thread() : order_->legacy();
}

void Queue::submit(Command::Work work, bool is_blocking) const {
  Origin origin = Origin::here(tail_->name);
  origin.is_blocking = is_blocking;
  append(std::move(origin), std::move(work), false);
  if (is_blocking) synchronise();
}

void Queue::submit_kernel(Command::Work work, const std::string& kernel, bool overlaps) const {
  append(Origin::here(tail_->name, kernel), std::move(work), overlaps);
}

void Queue::append(Origin origin, Command::Work work, bool overlaps) const {
  auto unless_ruined = [context = context, work = std::move(work)](Command& command) {
    require_unharmed(context);
    work(command);
  };
  const CommandPtr command =
      order_->append(*tail_, std::move(origin), std::move(unless_ruined), {}, overlaps);
  if (command->failure) std::rethrow_exception(std::exchange(command->failure, nullptr));
  give_way();
}

CommandPtr Queue::add_point(Command::Work work, const Frontier& also_after) const {
  return order_->append(*tail_, {}, std::move(work), also_after);
}

void Queue::add_callback(std::function<void()> callback) const {
  order_->add(*tail_, submit_callback(end(), std::move(callback)));
}

void Queue::synchronise() const {
  wait_for(end());
  require_unharmed(context);
}

void synchronise_stream(Handle stream) { Queue(stream).synchronise(); }
void query_stream(Handle stream) { query(Queue(stream).end()); }

void get_priority_range(int* least, int* greatest) {
  give_if_asked(least, 0);
  give_if_asked(greatest, kGreatestPriority);
}

void create_stream_with_priority(Handle* stream, unsigned flags, int priority) {
  require_flags(flags, kNonBlocking);
  give(stream, nullptr);
  auto& made = publish<Stream>(current_context().handle);
  made.settings = {flags, std::clamp(priority, kGreatestPriority, 0)};
  static std::uint64_t count = 0;
  made.tail = std::make_shared<Tail>(Tail{{"stream", ++count}, (flags & kNonBlocking) == 0});
  expect_concurrency();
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
  const Queue queue(stream);
  queue.add_point(nullptr, find<Event>(event).point);
}

void call_host_function(Handle stream, void (*function)(void*), void* data) {
  const Queue queue(stream);
  require(function != nullptr, kInvalidValue, "the function is null");
  queue.add_callback([=] { function(data); });
}

void add_callback(Handle stream, void (*function)(Handle, int, void*), void* data, unsigned flags) {
  require_flags(flags, 0);
  const Queue queue(stream);
  require(function != nullptr, kInvalidValue, "the function is null");
  queue.add_callback([=] { function(stream, 0, data); });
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
  const Queue queue(stream);
  auto& recorded = find<Event>(event);
  require(recorded.owner == queue.context, kInvalidHandle,
          "the event and the stream belong to different contexts");
  recorded.time = std::make_shared<std::chrono::steady_clock::time_point>();
  recorded.point = Frontier(
      queue.add_point([time = recorded.time](Command&) { *time = std::chrono::steady_clock::now(); }));
}

void record_event_with_flags(Handle event, Handle stream, unsigned flags) {
  require_internal(flags);
  record_event(event, stream);
}

void await_event(Handle event) {
  Handle context = find<Event>(event).owner;
  wait_for(find<Event>(event).point);
  require_unharmed(context);
}

void query_event(Handle event) {
  require_unharmed(find<Event>(event).owner);
  query(find<Event>(event).point);
}

void get_elapsed_time(float* milliseconds, Handle start, Handle end) {
  const auto last = timed_event(end).time;
  const auto first = timed_event(start).time;
  Frontier both = timed_event(end).point;
  both.add(timed_event(start).point);
  query(both);
  give(milliseconds, std::chrono::duration<float, std::milli>(*last - *first).count());
}

KERNSCOPE_DRIVER(cuCtxGetStreamPriorityRange, get_priority_range)
KERNSCOPE_DRIVER(cuStreamCreate, create_stream)
KERNSCOPE_DRIVER(cuStreamCreateWithPriority, create_stream_with_priority)
KERNSCOPE_DRIVER(cuStreamDestroy_v2, destroy_stream)
KERNSCOPE_DRIVER(cuStreamQuery, query_stream)
KERNSCOPE_DRIVER(cuStreamSynchronize, synchronise_stream)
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
KERNSCOPE_DRIVER(cuEventQuery, query_event)
KERNSCOPE_DRIVER(cuEventSynchronize, await_event)
KERNSCOPE_DRIVER(cuEventElapsedTime, get_elapsed_time)
KERNSCOPE_DRIVER(cuEventElapsedTime_v2, get_elapsed_time)

}  // namespace kernscope::core::exec::cuda
