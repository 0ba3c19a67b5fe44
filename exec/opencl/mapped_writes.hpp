#pragma once

#include "exec/opencl/memory.hpp"

// The host's stores through a mapping cannot be seen. So never-written words are given an unlikely pattern,
// and those that still have it afterwards were left out.
namespace kernscope::core::exec::opencl {

void fill_with_pattern(Memory& root, const Block& block);

/// Also takes the pattern away. Without one, the whole block counts as written.
void mark_what_host_wrote(Memory& root, const Block& block);

}  // namespace kernscope::core::exec::opencl
