#pragma once

#include <string>
#include <vector>

#include "model/backend/backend.hpp"

namespace kernscope::core {

/// What CUDA C++ is compiled for without -arch: sm_90.
inline constexpr unsigned kDefaultCudaArchitecture = 90;

/// The source's options as single words ("-DN=4", "-Ifolder"), with -I folders anchored at `source.folder`.
/// Quotes group words as in a shell. Throws InputError for an option that OpenCL does not define.
std::vector<std::string> opencl_build_options(const ProgramSource& source);

/// The same for CUDA C++, from nvcc's spellings to NVRTC's, with the architecture and line information added.
std::vector<std::string> nvrtc_options(const ProgramSource& source);

/// Throws InputError unless the options suit the source's language.
void check_build_options(const ProgramSource& source);

}  // namespace kernscope::core
