#include "library/session/run/named_devices.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "library/session/run/backends.hpp"
#include "model/support/files.hpp"
#include "model/support/text.hpp"

namespace kernscope::core {

DeviceProfile profile_of(const DeviceInfo& device) {
  DeviceProfile profile{device.name, device.description,
                        "reported by the device, with driver " + device.driver};
  const std::optional<Api> api = api_of_backend(device.name);
  (api == Api::Cuda ? profile.cuda : profile.opencl) = device.limits;
  if (!api) profile.cuda = kDefaultCudaLimits;
  return profile;
}

ProfileList list_profiles() {
  ProfileList list;
  for (const std::filesystem::path& file : saved_profiles()) {
    try {
      list.profiles.push_back(read_profile(file));
    } catch (const InputError& error) {
      list.problems.push_back(fmt::format("{}:{}: {}", file.string(), error.where().line, error.what()));
    }
  }
  for (const DeviceProfile& profile : built_in_profiles()) {
    if (find_named(list.profiles, profile.name) == nullptr) list.profiles.push_back(profile);
  }
  return list;
}

DeviceProfile find_profile(const std::string& name, const BackendOptions& options) {
  if (is_backend_name(name)) return profile_of(open_backend(name, options)->device());
  if (extension_of(name) == ".toml" || name.find('/') != std::string::npos) return read_profile(name);
  std::vector<std::string> names{"opencl[:N]", "cuda[:N]"};
  for (const std::filesystem::path& file : saved_profiles()) {
    if (file.stem() == name) return read_profile(file);
    names.push_back(file.stem());
  }
  if (const DeviceProfile* profile = find_named(built_in_profiles(), lower_case(name))) return *profile;
  std::ranges::copy(names_of(built_in_profiles()), std::back_inserter(names));
  throw InputError(unknown_name("device", name, names) + ", or a profile's .toml file");
}

DeviceLimits limits_for(const DeviceProfile& profile, Api api) {
  if (const std::optional<DeviceLimits>& limits = profile.limits_for(api)) return *limits;
  throw InputError(fmt::format("device {} has no limits for {}, which this launch needs", profile.name,
                               api == Api::Cuda ? "CUDA" : "OpenCL"));
}

}  // namespace kernscope::core
