#pragma once

#include "exec/cuda/api.hpp"

// The Runtime API, in the forms of CUDA 13, over the functions behind our Driver API.
namespace kernscope::core::exec::cuda {

/// Starts the driver, makes a context current if none is, and remembers an error for cudaGetLastError.
int serve_runtime(const char* call, const std::function<void()>& work);

}  // namespace kernscope::core::exec::cuda

#define KERNSCOPE_RUNTIME(name, ...) KERNSCOPE_EXPORT(serve_runtime, name, __VA_ARGS__)
