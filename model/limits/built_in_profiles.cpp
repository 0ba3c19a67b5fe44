#include <fmt/format.h>

#include <array>

#include "model/limits/profile.hpp"

namespace kernscope::core {
namespace {

struct Capability {
  unsigned architecture;
  std::uint64_t shared_kib;
};

constexpr auto kCapabilities = std::to_array<Capability>({
    {50, 48},   {52, 48},   {53, 48},   {60, 48},  {61, 48},  {62, 48}, {70, 96},
    {72, 96},   {75, 64},   {80, 163},  {86, 99},  {87, 163}, {89, 99}, {90, 227},
    {100, 227}, {103, 227}, {110, 227}, {120, 99}, {121, 99},
});

DeviceProfile h100() {
  DeviceProfile profile{.name = "h100",
                        .description = "NVIDIA H100 80GB HBM3",
                        .source = "reported by the device, with driver 580.178.04",
                        .opencl = DeviceLimits{.max_group_size = 1024,
                                               .max_local_size = {1024, 1024, 64},
                                               .local_bytes = 49152,
                                               .constant_bytes = 65536,
                                               .constant_arguments = 9,
                                               .parameter_bytes = 32764,
                                               .buffer_bytes = 21254373376}};
  profile.cuda.emplace(kDefaultCudaLimits).buffer_bytes = 85017493504;
  return profile;
}

DeviceProfile opencl_minimum(const std::string& kind, std::uint64_t local_bytes, std::uint64_t constant_bytes,
                             std::uint64_t constant_arguments, std::uint64_t parameter_bytes) {
  return {.name = "opencl-" + kind,
          .description = fmt::format("the least that OpenCL's {} profile promises", kind),
          .source = "The OpenCL Specification 3.0, tables of device queries",
          .opencl = DeviceLimits{.max_group_size = 1,
                                 .max_local_size = {1, 1, 1},
                                 .local_bytes = local_bytes,
                                 .constant_bytes = constant_bytes,
                                 .constant_arguments = constant_arguments,
                                 .parameter_bytes = parameter_bytes,
                                 .buffer_bytes = 32 << 20}};
}

}  // namespace

const std::vector<DeviceProfile>& built_in_profiles() {
  static const std::vector<DeviceProfile> profiles = [] {
    std::vector<DeviceProfile> all{h100(), opencl_minimum("full", 32 << 10, 64 << 10, 8, 1024),
                                   opencl_minimum("embedded", 1 << 10, 1 << 10, 4, 256)};
    for (const auto& [architecture, shared_kib] : kCapabilities) {
      all.push_back(
          {.name = fmt::format("sm_{}", architecture),
           .description = fmt::format("CUDA compute capability {}.{}", architecture / 10, architecture % 10),
           .source = "CUDA C++ Programming Guide, Technical Specifications per Compute Capability",
           .cuda = cuda_limits(architecture, shared_kib << 10)});
    }
    return all;
  }();
  return profiles;
}

}  // namespace kernscope::core
