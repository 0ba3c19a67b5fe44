#pragma once

#include <optional>

#include "model/limits/limits.hpp"

namespace kernscope::core {

/// Of the local sizes that the range, the kernel and the device allow, the one that differs from `wish` by
/// the smallest factors. A tie goes to the wider one.
std::optional<Size3> nearest_local_size(const Geometry& geometry, const Size3& wish,
                                        const KernelSignature& kernel, const DeviceLimits& limits);

/// The launch's own local size or the kernel's; or else a valid one, of at most 256 work-items if possible.
Size3 choose_local_size(const Geometry& geometry, const KernelSignature& kernel, const DeviceLimits& limits);

}  // namespace kernscope::core
