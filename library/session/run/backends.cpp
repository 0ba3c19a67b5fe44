#include "library/session/run/backends.hpp"

#include <algorithm>
#include <charconv>

#include "device/common/device.hpp"
#include "emulator/emulator.hpp"
#include "model/languages/stencil/reference_backend.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {
namespace {

struct DeviceName {
  Api api;
  unsigned index;
};

std::optional<DeviceName> find_device_name(const std::string& name) {
  const std::size_t colon = name.find(':');
  const std::string family = name.substr(0, colon);
  const Api api = family == device::family_of(Api::Cuda) ? Api::Cuda : Api::OpenCL;
  const std::string_view digits = colon == std::string::npos ? "0" : std::string_view(name).substr(colon + 1);
  unsigned index = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
  if (family != device::family_of(api) || error != std::errc() || end != digits.end()) return std::nullopt;
  return DeviceName{api, index};
}

/// Nothing for the emulator.
std::optional<DeviceName> parse_backend_name(const std::string& name) {
  if (is_backend_name(name)) return find_device_name(name);
  throw InputError(
      unknown_name("back end", name, {"emulator", "opencl", "opencl:N", "cuda", "cuda:N", "reference"}));
}

}  // namespace

std::unique_ptr<Backend> open_backend(const std::string& name, const BackendOptions& options) {
  if (name == stencil::kReferenceName) return stencil::open_reference(options);
  const auto device = parse_backend_name(name);
  if (device) return device::open(device->api, device->index, options);
  return std::make_unique<emulator::Emulator>(options);
}

bool is_backend_name(const std::string& name) {
  return name == "emulator" || name == stencil::kReferenceName || find_device_name(name);
}

std::optional<Api> api_of_backend(const std::string& name) {
  if (name == stencil::kReferenceName) return Api::OpenCL;
  const auto device = parse_backend_name(name);
  return device ? std::optional(device->api) : std::nullopt;
}

DeviceList list_devices(Api api, const WorkerRoute& route) {
  try {
    return {.devices = device::list(api, route)};
  } catch (const BackendError& error) {
    return {.problems = {error.what()}};
  }
}

DeviceList list_devices(const WorkerRoute& route) {
  DeviceList list{.devices = {emulator::Emulator({}).device()}};
  for (const Api api : {Api::OpenCL, Api::Cuda}) {
    DeviceList more = list_devices(api, route);
    std::ranges::move(more.devices, std::back_inserter(list.devices));
    // A worker that cannot start fails both in the same words.
    if (more.problems != list.problems) std::ranges::move(more.problems, std::back_inserter(list.problems));
  }
  return list;
}

std::vector<KernelSignature> read_signatures(const ProgramSource& source) {
  return emulator::read_signatures(source);
}

}  // namespace kernscope::core
