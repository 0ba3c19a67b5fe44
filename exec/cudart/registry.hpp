#pragma once

#include "exec/cuda/modules.hpp"

// nvcc's start-up code tells us of each file's fatbin, kernels and variables. A fatbin is loaded when it is
// first needed, and again after a reset.
namespace kernscope::core::exec::cuda {

/// For a kernel's host function, or a handle.
Function& function_for(const void* kernel);
/// For a variable's host stand-in.
Allocation& variable_for(const void* symbol);

}  // namespace kernscope::core::exec::cuda
