#pragma once

#include "exec/opencl/memory.hpp"

// The host's stores through a mapping cannot be seen. So never-written words are given an unlikely pattern,
// and those that still have it afterwards were left out.
namespace kernscope::core::exec::opencl {

void fill_with_pattern(Memory& root, const Rect& rect);

/// Also takes the pattern away. Without one, the whole rectangle counts as written.
void mark_what_host_wrote(Memory& root, const Rect& rect);

}  // namespace kernscope::core::exec::opencl
