#pragma once

#include "exec/cuda/api.hpp"

namespace kernscope::core::exec::cuda {

/// cuGetProcAddress: the form that a call had in that version of CUDA, or null and the reason.
void find_entry_point(const char* name, void** function, int version, std::uint64_t flags, int* outcome);

}  // namespace kernscope::core::exec::cuda
