#pragma once

#include <memory>
#include <vector>

#include "model/backend.hpp"

namespace kernscope::emulator {

std::unique_ptr<Backend> open(const BackendOptions& options);

/// Compiles only as far as is needed to list the kernels.
std::vector<KernelSignature> read_signatures(const ProgramSource& source);

}  // namespace kernscope::emulator
