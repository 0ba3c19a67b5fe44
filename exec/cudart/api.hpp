#pragma once

#include "exec/cuda/api.hpp"

// The Runtime API, in the forms of CUDA 13, over the functions behind our Driver API.
namespace kernscope::emulator::api::cuda {

/// Starts the driver, makes a context current if none is, and remembers an error for cudaGetLastError.
int serve_runtime(const char* call, const std::function<void()>& work);

}  // namespace kernscope::emulator::api::cuda

#define KERNSCOPE_RUNTIME(name, ...) KERNSCOPE_EXPORT(serve_runtime, name, __VA_ARGS__)
