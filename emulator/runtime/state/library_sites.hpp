#pragma once

#include <algorithm>
#include <array>
#include <map>

#include "emulator/runtime/state/launch_state.hpp"
#include "model/source/system_headers.hpp"
#include "model/support/language.hpp"

namespace kernscope::core::emulator {

/// The sites of a kernel in NVIDIA's headers, such as one of Thrust's, whose harmless faults no user could
/// mend. Library code that a user's kernel calls has the user's line, and so is not among them.
class LibrarySites {
 public:
  explicit LibrarySites(const LaunchState& launch) : launch_(launch) {}

  bool is_excusable(std::uint32_t site) {
    if (launch_.is_strict || launch_.layout.api != Api::Cuda) return false;
    const auto [known, is_new] = is_in_library_.try_emplace(site);
    if (is_new) {
      const std::string& file = launch_.layout.sites[site].where.file;
      known->second = language_of(file) == Language::Ptx ? needs_excuses() : cuda::is_system_header(file);
    }
    return known->second;
  }

  /// Without source lines, the copies that unrolling makes of a statement cannot be told from others.
  [[nodiscard]] bool may_be_one_statement(std::uint32_t a, std::uint32_t b) const {
    const auto& sites = launch_.layout.sites;
    return sites[a].place == sites[b].place || language_of(sites[a].where.file) == Language::Ptx;
  }

 private:
  /// Without source lines a user's functor looks like the library's code, so only the kernels that are known
  /// to have such faults count.
  [[nodiscard]] bool needs_excuses() const {
    constexpr auto kKernels = std::to_array<std::string_view>(
        {"::__unique::UniqueAgent<", "::__set_operations::SetOpAgent<", "::DeviceUniqueByKeySweepKernel<",
         "::DeviceRleSweepKernel<", "::DeviceSegmentedRadixSortKernel<"});
    return std::ranges::any_of(
        kKernels, [&](std::string_view name) { return launch_.kernel_name.find(name) != std::string::npos; });
  }

  const LaunchState& launch_;
  std::map<std::uint32_t, bool> is_in_library_;
};

}  // namespace kernscope::core::emulator
