#pragma once

#include <map>

#include "emulator/runtime/state/launch_state.hpp"
#include "model/source/system_headers.hpp"

namespace kernscope::core::emulator {

/// The sites of a kernel in NVIDIA's headers, such as one of Thrust's, whose harmless faults no user could
/// mend. Library code that a user's kernel calls has the user's line, and so is not among them.
class LibrarySites {
 public:
  explicit LibrarySites(const LaunchState& launch) : launch_(launch) {}

  bool is_excusable(std::uint32_t site) {
    if (launch_.is_strict || launch_.layout.api != Api::Cuda) return false;
    const auto [known, is_new] = is_in_library_.try_emplace(site);
    if (is_new) known->second = cuda::is_system_header(launch_.layout.sites[site].where.file);
    return known->second;
  }

 private:
  const LaunchState& launch_;
  std::map<std::uint32_t, bool> is_in_library_;
};

}  // namespace kernscope::core::emulator
