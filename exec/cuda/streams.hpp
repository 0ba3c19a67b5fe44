#pragma once

#include "exec/cuda/resources.hpp"

// Work is done within the call that submits it, so a stream is always idle and a recorded event complete.
namespace kernscope::core::exec::cuda {

/// Refuses the call unless the stream is alive or one of the default ones, and the context is well.
void use_stream(Handle stream);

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
void get_elapsed_time(float* milliseconds, Handle start, Handle end);

}  // namespace kernscope::core::exec::cuda
