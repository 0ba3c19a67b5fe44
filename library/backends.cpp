#include "library/backends.hpp"

#include <algorithm>
#include <charconv>

#include "device/device.hpp"
#include "emulator/emulator.hpp"
#include "model/text.hpp"

namespace kernscope {
namespace {

struct DeviceName {
  Api api;
  unsigned index;
};

/// Nothing for the emulator.
std::optional<DeviceName> parse_backend_name(const std::string& name) {
  if (name == "emulator") return std::nullopt;
  const std::size_t colon = name.find(':');
  const std::string family = name.substr(0, colon);
  const Api api = family == device::family_of(Api::Cuda) ? Api::Cuda : Api::OpenCL;
  const std::string_view digits = colon == std::string::npos ? "0" : std::string_view(name).substr(colon + 1);
  unsigned index = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
  if (family != device::family_of(api) || error != std::errc() || end != digits.end()) {
    throw InputError(unknown_name("back end", name, {"emulator", "opencl", "opencl:N", "cuda", "cuda:N"}));
  }
  return DeviceName{api, index};
}

}  // namespace

std::unique_ptr<Backend> open_backend(const std::string& name, const BackendOptions& options) {
  const auto device = parse_backend_name(name);
  return device ? device::open(device->api, device->index, options) : emulator::open(options);
}

void check_backend_name(const std::string& name) { parse_backend_name(name); }

DeviceList list_devices() {
  DeviceList list{.devices = {emulator::open({})->device()}};
  for (const Api api : {Api::OpenCL, Api::Cuda}) {
    try {
      for (DeviceInfo& device : device::list(api)) list.devices.push_back(std::move(device));
    } catch (const BackendError& error) {
      // A worker that cannot start fails both in the same words.
      if (std::ranges::count(list.problems, error.what()) == 0) list.problems.emplace_back(error.what());
    }
  }
  return list;
}

std::vector<KernelSignature> read_signatures(const ProgramSource& source) {
  return emulator::read_signatures(source);
}

}  // namespace kernscope
