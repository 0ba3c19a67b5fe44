#pragma once

#include "exec/cuda/resources.hpp"
#include "exec/cuda/stream_order.hpp"

namespace kernscope::core::exec::cuda {

/// The stream that a call names.
class Queue {
 public:
  /// Refuses the call unless the stream is alive or one of the default ones, and the context is well.
  explicit Queue(Handle stream);

  /// Throws what `work` does, if that runs within the call. It is skipped once a kernel has ruined the
  /// context.
  void submit(Command::Work work, bool is_blocking = false) const;
  void submit_kernel(Command::Work work, const std::string& kernel, bool overlaps) const;
  /// For a command that touches no memory.
  CommandPtr add_point(Command::Work work = nullptr, const Frontier& also_after = {}) const;
  void add_callback(std::function<void()> callback) const;
  [[nodiscard]] Frontier end() const { return order_->end_of(*tail_); }
  void synchronise() const;

  Handle context = nullptr;

 private:
  void append(Origin origin, Command::Work work, bool overlaps) const;

  std::shared_ptr<StreamOrder> order_;
  std::shared_ptr<Tail> tail_;
};

void synchronise_stream(Handle stream);
void query_stream(Handle stream);
void get_priority_range(int* least, int* greatest);
void create_stream_with_priority(Handle* stream, unsigned flags, int priority);
void create_stream(Handle* stream, unsigned flags);
void destroy_stream(Handle stream);
void get_stream_flags(Handle stream, unsigned* flags);
void get_stream_priority(Handle stream, int* priority);
void get_stream_id(Handle stream, std::uint64_t* id);
void get_stream_device(Handle stream, int* device);
void get_capture_status(Handle stream, int* status);
void wait_for_event(Handle stream, Handle event, unsigned flags);
void call_host_function(Handle stream, void (*function)(void*), void* data);
void add_callback(Handle stream, void (*function)(Handle, int, void*), void* data, unsigned flags);

void create_event(Handle* event, unsigned flags);
void destroy_event(Handle event);
void record_event(Handle event, Handle stream);
void record_event_with_flags(Handle event, Handle stream, unsigned flags);
void await_event(Handle event);
void query_event(Handle event);
void get_elapsed_time(float* milliseconds, Handle start, Handle end);

}  // namespace kernscope::core::exec::cuda
