#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "model/limits/limits.hpp"

namespace kernscope::core {

inline constexpr int kProfileFormat = 1;

/// The limits of a device that need not be present.
struct DeviceProfile {
  std::string name;
  std::string description;
  std::string source;  ///< Where the figures come from.
  std::optional<DeviceLimits> opencl;
  std::optional<DeviceLimits> cuda;

  [[nodiscard]] const std::optional<DeviceLimits>& limits_for(Api api) const {
    return api == Api::Cuda ? cuda : opencl;
  }
};

const std::vector<DeviceProfile>& built_in_profiles();

/// The profile is named after its file. Throws InputError with the place of the first mistake.
DeviceProfile read_profile(const std::filesystem::path& path);
std::string to_toml(const DeviceProfile& profile);

/// Where the user's own profiles are kept, to be found by name; empty if there is no such place.
std::filesystem::path profile_folder();
/// The files there, sorted.
std::vector<std::filesystem::path> saved_profiles();

}  // namespace kernscope::core
