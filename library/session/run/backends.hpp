#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/backend/backend.hpp"

namespace kernscope::core {

/// "emulator", "opencl[:N]", "cuda[:N]" or, for stencils, "reference". Throws InputError for another name,
/// and BackendError if it is missing.
std::unique_ptr<Backend> open_backend(const std::string& name, const BackendOptions& options = {});

bool is_backend_name(const std::string& name);

/// Nothing for the emulator, which serves both. Throws as open_backend does for an unknown name.
std::optional<Api> api_of_backend(const std::string& name);

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> problems;  ///< Why a back end has no devices.
};

/// The emulator, then the real devices.
DeviceList list_devices(const WorkerRoute& route = {});
/// The real devices of one API.
DeviceList list_devices(Api api, const WorkerRoute& route);

/// The kernels of a source, without a back end.
std::vector<KernelSignature> read_signatures(const ProgramSource& source);

}  // namespace kernscope::core
