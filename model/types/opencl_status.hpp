#pragma once

#include <cstdint>
#include <string_view>

namespace kernscope::core {

/// Such as "CL_INVALID_VALUE"; "an error" for a status that OpenCL does not define.
std::string_view opencl_status_name(std::int32_t status);

}  // namespace kernscope::core
