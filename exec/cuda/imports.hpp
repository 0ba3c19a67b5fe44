#pragma once

namespace kernscope::core::exec::cuda {

/// Whether the program, or a library that it has loaded, is linked to a call that can make such a stream.
bool may_make_non_blocking_stream();

}  // namespace kernscope::core::exec::cuda
