#pragma once

#include "library/src/call.hpp"

namespace kernscope::v1::detail {

/// Adds the argument for one parameter to the call, or throws why it does not suit.
void bind(const KernelState& kernel, std::size_t parameter, const ArgumentState& argument, Call& call);

}  // namespace kernscope::v1::detail
