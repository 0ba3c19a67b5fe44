#pragma once

#include <string>
#include <vector>

#include "model/backend/backend.hpp"
#include "model/limits/profile.hpp"

// A device's name is a back end's, a profile's, or the path of a profile.
namespace kernscope::core {

struct ProfileList {
  std::vector<DeviceProfile> profiles;  ///< The user's own, then the built-in ones that those do not hide.
  std::vector<std::string> problems;    ///< One for each saved profile that cannot be read.
};

ProfileList list_profiles();
DeviceProfile profile_of(const DeviceInfo& device);

/// A back end's name is opened, and gives a profile of its limits. Throws InputError for an unknown name.
DeviceProfile find_profile(const std::string& name, const BackendOptions& options = {});

/// Throws InputError if the profile has none for this API.
DeviceLimits limits_for(const DeviceProfile& profile, Api api);

}  // namespace kernscope::core
