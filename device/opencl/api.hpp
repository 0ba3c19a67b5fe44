#pragma once

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

#include <algorithm>
#include <memory>
#include <string>
#include <type_traits>
#include <vector>

// A thin, throwing layer over the OpenCL C API.
namespace kernscope::core::device::opencl {

/// Throws BackendError with the call and the error's name.
void check(cl_int status, const char* call);

template <auto kRelease>
struct Releaser {
  void operator()(auto* object) const { kRelease(object); }
};

template <class Handle, auto kRelease>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Releaser<kRelease>>;

using Context = Owned<cl_context, clReleaseContext>;
using Queue = Owned<cl_command_queue, clReleaseCommandQueue>;
using Program = Owned<cl_program, clReleaseProgram>;
using Kernel = Owned<cl_kernel, clReleaseKernel>;
using Memory = Owned<cl_mem, clReleaseMemObject>;
using Event = Owned<cl_event, clReleaseEvent>;

/// Calls a function whose last parameter receives the status.
template <class Function, class... Arguments>
auto create(const char* call, Function function, Arguments... arguments) {
  cl_int status = CL_SUCCESS;
  const auto object = function(arguments..., &status);
  check(status, call);
  return object;
}

/// Calls one of the clGet...Info functions for a list.
template <class T, class Function, class... Arguments>
std::vector<T> query_list(Function function, Arguments... arguments) {
  std::size_t size = 0;
  check(function(arguments..., 0, nullptr, &size), "an OpenCL query");
  std::vector<T> values(std::max<std::size_t>((size + sizeof(T) - 1) / sizeof(T), 1));
  check(function(arguments..., values.size() * sizeof(T), values.data(), nullptr), "an OpenCL query");
  return values;
}

template <class T, class Function, class... Arguments>
T query(Function function, Arguments... arguments) {
  T value{};
  check(function(arguments..., sizeof value, &value, nullptr), "an OpenCL query");
  return value;
}

template <class Function, class... Arguments>
std::string query_text(Function function, Arguments... arguments) {
  const std::vector<char> text = query_list<char>(function, arguments...);
  return {text.begin(), std::ranges::find(text, '\0')};
}

}  // namespace kernscope::core::device::opencl
