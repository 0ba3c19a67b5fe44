#pragma once

#include "model/backend/backend.hpp"
#include "model/languages/cuda/nvrtc.hpp"

namespace kernscope::core::cuda {

/// Compiles CUDA C++ as nvcc would its device code. A requested template instance that does not exist is left
/// out. Throws CompileError.
NvrtcOutput compile(const ProgramSource& source);

}  // namespace kernscope::core::cuda
