#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/types/geometry.hpp"
#include "model/types/signature.hpp"

namespace kernscope::core {

inline constexpr std::uint64_t kNoLimit = UINT64_MAX;

struct DeviceLimits {
  std::uint64_t max_group_size = kNoLimit;
  Size3 max_local_size{kNoLimit, kNoLimit, kNoLimit};
  std::uint64_t local_bytes = kNoLimit;
  Size3 max_groups{kNoLimit, kNoLimit, kNoLimit};
  std::uint64_t variable_local_bytes = kNoLimit;  ///< How much of `local_bytes` may be the kernel's own.
  std::uint64_t max_rank = 3;
  std::uint64_t constant_bytes = kNoLimit;  ///< For each constant argument, and for all constant variables.
  std::uint64_t constant_arguments = kNoLimit;
  std::uint64_t parameter_bytes = kNoLimit;
  std::uint64_t buffer_bytes = kNoLimit;
  unsigned architecture = 0;  ///< Of a CUDA device: 90 for sm_90, or 0 if it is not known.

  bool operator==(const DeviceLimits&) const = default;
};

/// What follows from a CUDA compute capability such as 90, given its largest shared memory for a block.
constexpr DeviceLimits cuda_limits(unsigned architecture, std::uint64_t shared_bytes) {
  return {.max_group_size = 1024,
          .max_local_size = {1024, 1024, 64},
          .local_bytes = shared_bytes,
          .max_groups = {0x7fffffff, 65535, 65535},
          .variable_local_bytes = 48 << 10,
          .constant_bytes = 64 << 10,
          .parameter_bytes = architecture >= 70 ? 32764U : 4096U,
          .architecture = architecture};
}

/// An H100's, whatever its memory.
inline constexpr DeviceLimits kDefaultCudaLimits = cuda_limits(90, 227 << 10);

/// What a launch asks of a device, beyond what its kernel does.
struct LaunchNeeds {
  Geometry geometry;
  std::uint64_t dynamic_local_bytes = 0;
  std::uint64_t parameter_bytes = 0;
  std::uint64_t constant_arguments = 0;
  std::uint64_t largest_constant_argument = 0;
  std::uint64_t largest_buffer = 0;
};

/// One need against one limit.
struct LimitCheck {
  std::string subject;
  std::string need;
  std::string limit;
  std::string fault;             ///< A whole sentence; empty if the need is met.
  std::optional<Size3> fitting;  ///< The nearest local size that would mend the fault.
};

/// Every limit that applies. Without a local size, the launch has the one that would be chosen.
std::vector<LimitCheck> check_limits(const LaunchNeeds& needs, const KernelSignature& kernel,
                                     const DeviceLimits& limits);

std::vector<std::string> faults_in(const std::vector<LimitCheck>& checks);

/// The faults of `check_limits`.
std::vector<std::string> broken_limits(const LaunchNeeds& needs, const KernelSignature& kernel,
                                       const DeviceLimits& limits);

LimitCheck check_buffer_size(std::uint64_t bytes, const DeviceLimits& limits);

}  // namespace kernscope::core
