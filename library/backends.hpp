#pragma once

#include <memory>
#include <string>
#include <vector>

#include "model/backend.hpp"

namespace kernscope {

/// "emulator", "opencl[:N]" or "cuda[:N]". Throws InputError for another name, and BackendError if it is
/// missing.
std::unique_ptr<Backend> open_backend(const std::string& name, const BackendOptions& options = {});

/// Throws as open_backend does for a name that could never be opened.
void check_backend_name(const std::string& name);

struct DeviceList {
  std::vector<DeviceInfo> devices;
  std::vector<std::string> problems;  ///< Why a back end has no devices.
};

DeviceList list_devices();

/// The kernels of a source, without a back end.
std::vector<KernelSignature> read_signatures(const ProgramSource& source);

}  // namespace kernscope
