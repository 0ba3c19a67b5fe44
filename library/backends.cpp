#include "library/backends.hpp"

#include <fmt/format.h>

#include <charconv>

#include "device/device.hpp"
#include "emulator/emulator.hpp"
#include "model/text.hpp"

namespace kernscope {
namespace {

/// The device's index, or nothing for the emulator.
std::optional<unsigned> parse_backend_name(const std::string& name) {
  if (name == "emulator") return std::nullopt;
  const std::size_t colon = name.find(':');
  const std::string family = name.substr(0, colon);
  if (family == "cuda") throw BackendError("the CUDA back end is not supported; use emulator or opencl");
  const std::string_view digits = colon == std::string::npos ? "0" : std::string_view(name).substr(colon + 1);
  unsigned index = 0;
  const auto [end, error] = std::from_chars(digits.begin(), digits.end(), index);
  if (family != "opencl" || error != std::errc() || end != digits.end()) {
    throw InputError(unknown_name("back end", name, {"emulator", "opencl", "opencl:N"}));
  }
  return index;
}

}  // namespace

std::unique_ptr<Backend> open_backend(const std::string& name, const BackendOptions& options) {
  const auto index = parse_backend_name(name);
  return index ? device::open_opencl(*index, options) : emulator::open(options);
}

void check_backend_name(const std::string& name) { parse_backend_name(name); }

DeviceList list_devices() {
  DeviceList list{.devices = {emulator::open({})->device()}};
  try {
    for (DeviceInfo& device : device::list_opencl()) list.devices.push_back(std::move(device));
  } catch (const BackendError& error) {
    list.problems.emplace_back(error.what());
  }
  return list;
}

std::vector<KernelSignature> read_signatures(const ProgramSource& source) {
  return emulator::read_signatures(source);
}

}  // namespace kernscope
