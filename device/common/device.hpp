#pragma once

#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "model/backend/backend.hpp"

// Real devices. Each runs in a worker process, so a kernel that corrupts or hangs it cannot harm the caller.
namespace kernscope::core::device {

/// How the names of an API's devices start.
inline std::string_view family_of(Api api) { return api == Api::Cuda ? "cuda" : "opencl"; }

/// Throws BackendError if there is no such device.
std::unique_ptr<Backend> open(Api api, unsigned index, const BackendOptions& options);

/// Throws BackendError, with the reason, if there is none.
std::vector<DeviceInfo> list(Api api, const WorkerRoute& route);

}  // namespace kernscope::core::device
