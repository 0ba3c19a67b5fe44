#pragma once

#include <cstdint>
#include <string>

namespace kernscope::core::test {

inline constexpr const char* kRandomKernelRange = "16,3/4,3";
inline constexpr const char* kRandomKernelArguments = "out=uint[48] n=2";

/// Correct OpenCL C, with barriers inside uniform control flow, and divergent control flow between them.
std::string random_kernel(std::uint64_t seed);

}  // namespace kernscope::core::test
