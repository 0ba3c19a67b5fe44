#pragma once

#include <map>
#include <string>
#include <string_view>

#include "model/backend/backend.hpp"
#include "model/languages/cuda/nvrtc.hpp"

namespace kernscope::core::cuda {

/// Compiles CUDA C++ as nvcc would its device code. A requested template instance that does not exist is left
/// out. Throws CompileError.
NvrtcOutput compile(const ProgramSource& source);

/// The header with what nvcc declares without being asked.
inline constexpr std::string_view kImplicitHeader = "__kernscope_implicit.h";

/// NVRTC has no C or C++ library. These, by name, give the parts of the usual headers that device code can
/// use.
const std::map<std::string, std::string>& standard_headers();

}  // namespace kernscope::core::cuda
