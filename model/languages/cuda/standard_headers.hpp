#pragma once

#include <map>
#include <string>
#include <string_view>

namespace kernscope::core::cuda {

/// The header with what nvcc declares without being asked.
inline constexpr std::string_view kImplicitHeader = "__kernscope_implicit.h";

/// NVRTC has no C or C++ library. These, by name, give the parts of the usual headers that device code can
/// use.
const std::map<std::string, std::string>& standard_headers();

}  // namespace kernscope::core::cuda
