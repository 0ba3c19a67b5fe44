#pragma once

#include <vector>

#include "model/languages/ptx/syntax.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core::cuda {

/// The module's kernels, each under the shortest name that no other shares.
std::vector<KernelSignature> signatures_of(const ptx::Module& module);

}  // namespace kernscope::core::cuda
