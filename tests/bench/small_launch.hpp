#pragma once

#include <functional>
#include <string>

namespace kernscope::core::test {

/// Each gives the seconds for a thousand launches of a built 256-element saxpy, in this process, with a wait
/// after every `batch` of them.
std::function<double()> library_launches(const std::string& backend, int batch);
/// Through OpenCL's own API, on the first device.
std::function<double()> driver_launches(int batch);

}  // namespace kernscope::core::test
