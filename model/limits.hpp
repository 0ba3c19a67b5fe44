#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "model/geometry.hpp"
#include "model/signature.hpp"

namespace kernscope {

struct DeviceLimits {
  std::uint64_t max_group_size = 0;
  Size3 max_local_size{};
  std::uint64_t local_bytes = 0;
  Size3 max_groups{UINT64_MAX, UINT64_MAX, UINT64_MAX};
  std::uint64_t variable_local_bytes = UINT64_MAX;  ///< How much of `local_bytes` may be the kernel's own.
};

/// An H100's, with the largest dynamic shared memory that a kernel can ask for.
inline constexpr DeviceLimits kDefaultCudaLimits{.max_group_size = 1024,
                                                 .max_local_size = {1024, 1024, 64},
                                                 .local_bytes = 227 << 10,
                                                 .max_groups = {0x7fffffff, 65535, 65535},
                                                 .variable_local_bytes = 48 << 10};

/// A local size of at most `budget` work-items that divides the range, unless the kernel demands its own.
Size3 choose_local_size(const Geometry& geometry, const KernelSignature& kernel, const DeviceLimits& limits,
                        std::uint64_t budget = 256);

/// One sentence for each limit that the launch breaks. `argument_local_bytes` sums its local arguments.
std::vector<std::string> broken_limits(const Geometry& geometry, const KernelSignature& kernel,
                                       std::uint64_t argument_local_bytes, const DeviceLimits& limits);

}  // namespace kernscope
