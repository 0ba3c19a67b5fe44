#include "model/limits/local_size.hpp"

#include <algorithm>
#include <cmath>

namespace kernscope::core {
namespace {

constexpr std::uint64_t kUsualGroupSize = 256;
/// Bounds the search on a device that states no limit.
constexpr std::uint64_t kLargestSought = 1 << 16;

std::uint64_t largest_group(const KernelSignature& kernel, const DeviceLimits& limits) {
  return std::min({limits.max_group_size, kernel.max_group_size.value_or(kNoLimit),
                   kernel.device_group_size.value_or(kNoLimit), kLargestSought});
}

bool suits_axis(const Geometry& geometry, std::size_t axis, std::uint64_t size, const DeviceLimits& limits) {
  return size <= limits.max_local_size[axis] && geometry.global[axis] % size == 0 &&
         geometry.global[axis] / size <= limits.max_groups[axis];
}

/// Largest first.
std::vector<std::uint64_t> sizes_for_axis(const Geometry& geometry, std::size_t axis,
                                          const KernelSignature& kernel, const DeviceLimits& limits) {
  std::vector<std::uint64_t> sizes;
  for (std::uint64_t size = std::min(largest_group(kernel, limits), geometry.global[axis]); size > 0;
       --size) {
    const bool is_allowed = !kernel.required_local_size || size == (*kernel.required_local_size)[axis];
    if (is_allowed && suits_axis(geometry, axis, size, limits)) sizes.push_back(size);
  }
  return sizes;
}

double distance(const Size3& size, const Size3& wish) {
  double sum = 0;
  for (std::size_t axis = 0; axis < 3; ++axis)
    sum += std::fabs(std::log2(static_cast<double>(size[axis]) /
                               static_cast<double>(std::max<std::uint64_t>(wish[axis], 1))));
  return sum;
}

}  // namespace

std::optional<Size3> nearest_local_size(const Geometry& geometry, const Size3& wish,
                                        const KernelSignature& kernel, const DeviceLimits& limits) {
  constexpr double kTie = 1e-9;
  const auto heights = sizes_for_axis(geometry, 1, kernel, limits);
  const auto depths = sizes_for_axis(geometry, 2, kernel, limits);
  std::optional<Size3> nearest;
  for (const std::uint64_t x : sizes_for_axis(geometry, 0, kernel, limits)) {
    for (const std::uint64_t y : heights) {
      for (const std::uint64_t z : depths) {
        if (x * y * z > largest_group(kernel, limits)) continue;
        if (!nearest || distance({x, y, z}, wish) < distance(*nearest, wish) - kTie) nearest = {x, y, z};
      }
    }
  }
  return nearest;
}

Size3 choose_local_size(const Geometry& geometry, const KernelSignature& kernel, const DeviceLimits& limits) {
  if (geometry.local) return *geometry.local;
  if (kernel.required_local_size) return *kernel.required_local_size;
  Size3 local{};
  bool is_valid = true;
  std::uint64_t budget = std::min(kUsualGroupSize, largest_group(kernel, limits));
  for (std::size_t axis = 0; axis < 3; ++axis) {
    local[axis] = std::clamp<std::uint64_t>(std::min(budget, limits.max_local_size[axis]), 1,
                                            std::max<std::uint64_t>(geometry.global[axis], 1));
    while (geometry.global[axis] % local[axis] != 0) --local[axis];
    budget /= local[axis];
    is_valid &= suits_axis(geometry, axis, local[axis], limits);
  }
  return is_valid ? local : nearest_local_size(geometry, local, kernel, limits).value_or(local);
}

}  // namespace kernscope::core
