#pragma once

#include "exec/opencl/api.hpp"

// The loader calls us through a table. Its entries wrap functions that throw Refusal, and that leave out the
// parameters for a status or a reply.
namespace kernscope::core::exec::opencl {

template <auto kSlot>
inline const char* call_name = nullptr;

/// Makes an object.
template <auto kSlot, auto kFunction, class Function = decltype(kFunction)>
struct Entry;

template <auto kSlot, auto kFunction, class Result, class... Arguments>
struct Entry<kSlot, kFunction, Result (*)(Arguments...)> {
  static Result call(Arguments... arguments, cl_int* status) {
    Result result = nullptr;
    const cl_int outcome = serve(call_name<kSlot>, [&] { result = kFunction(arguments...); });
    if (status != nullptr) *status = outcome;
    return result;
  }
};

/// Only returns a status.
template <auto kSlot, auto kFunction, class... Arguments>
struct Entry<kSlot, kFunction, void (*)(Arguments...)> {
  static cl_int call(Arguments... arguments) {
    return serve(call_name<kSlot>, [&] { kFunction(arguments...); });
  }
};

/// Answers a query.
template <auto kSlot, auto kFunction, class... Arguments>
struct Entry<kSlot, kFunction, Reply (*)(Arguments...)> {
  static cl_int call(Arguments... arguments, std::size_t room, void* value, std::size_t* size) {
    return serve(call_name<kSlot>, [&] { kFunction(arguments...).deliver(room, value, size); });
  }
};

template <auto kSlot, auto kFunction>
void fill_slot(cl_icd_dispatch& table, const char* name) {
  call_name<kSlot> = name;
  table.*kSlot = Entry<kSlot, kFunction>::call;
}

#define KERNSCOPE_SERVE(name, function) fill_slot<&cl_icd_dispatch::name, function>(table, #name)

const cl_icd_dispatch& dispatch_table();

// Each fills in the entries of one kind of object.
void serve_platform(cl_icd_dispatch& table);
void serve_device(cl_icd_dispatch& table);
void serve_contexts(cl_icd_dispatch& table);
void serve_queues(cl_icd_dispatch& table);
void serve_events(cl_icd_dispatch& table);
void serve_memory(cl_icd_dispatch& table);
void serve_buffers(cl_icd_dispatch& table);
void serve_images(cl_icd_dispatch& table);
void serve_image_commands(cl_icd_dispatch& table);
void serve_samplers(cl_icd_dispatch& table);
void serve_programs(cl_icd_dispatch& table);
void serve_builds(cl_icd_dispatch& table);
void serve_kernels(cl_icd_dispatch& table);
void serve_launches(cl_icd_dispatch& table);

}  // namespace kernscope::core::exec::opencl
