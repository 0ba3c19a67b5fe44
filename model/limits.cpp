#include "model/limits.hpp"

#include <fmt/format.h>

#include <algorithm>

namespace kernscope {
namespace {

constexpr std::uint64_t kMaxWorkItems = std::uint64_t{1} << 48;

/// The largest divisors of the range within `wish` and the device's limits, x first.
Size3 fit(const Geometry& geometry, const Size3& wish, std::uint64_t budget, const DeviceLimits& limits) {
  Size3 local{};
  budget = std::min(budget, limits.max_group_size);
  for (std::size_t axis = 0; axis < 3; ++axis) {
    local[axis] = std::max<std::uint64_t>(std::min({wish[axis], budget, limits.max_local_size[axis]}), 1);
    while (geometry.global[axis] % local[axis] != 0) --local[axis];
    budget /= local[axis];
  }
  return local;
}

/// What is wrong with the local size, as the end of a sentence; empty if nothing is.
std::string local_size_fault(const Geometry& geometry, const Size3& local, const DeviceLimits& limits) {
  if (volume(local) == 0) return "has no work-items";
  if (volume(local) > limits.max_group_size) {
    return fmt::format("is {} work-items, but a group may have {}", volume(local), limits.max_group_size);
  }
  for (std::size_t axis = 0; axis < 3; ++axis) {
    if (local[axis] > limits.max_local_size[axis]) {
      return fmt::format("exceeds the limit of {} on axis {}", limits.max_local_size[axis], axis);
    }
    if (geometry.global[axis] % local[axis] != 0) {
      return fmt::format("does not divide global size {}", format_size(geometry.global, geometry.rank));
    }
  }
  return "";
}

}  // namespace

Size3 choose_local_size(const Geometry& geometry, const KernelSignature& kernel, const DeviceLimits& limits,
                        std::uint64_t budget) {
  return kernel.required_local_size.value_or(fit(geometry, {budget, budget, budget}, budget, limits));
}

std::vector<std::string> broken_limits(const Geometry& geometry, const KernelSignature& kernel,
                                       std::uint64_t argument_local_bytes, const DeviceLimits& limits) {
  std::vector<std::string> broken;
  const auto text = [&](const Size3& size) { return format_size(size, geometry.rank); };
  if (const std::uint64_t items = volume(geometry.global); items == 0 || items > kMaxWorkItems) {
    return {fmt::format("global size {} must have from 1 to 2^48 work-items", text(geometry.global))};
  }
  const Size3 local = geometry.local.value_or(choose_local_size(geometry, kernel, limits));
  if (kernel.required_local_size && local != *kernel.required_local_size) {
    broken.push_back(fmt::format("local size {} is not the kernel's reqd_work_group_size of {}", text(local),
                                 format_size(*kernel.required_local_size, 3)));
  } else if (const std::string fault = local_size_fault(geometry, local, limits); !fault.empty()) {
    const Size3 fitting = volume(local) == 0 ? choose_local_size(geometry, kernel, limits)
                                             : fit(geometry, local, limits.max_group_size, limits);
    broken.push_back(
        fmt::format("local size {} {}{}", text(local), fault,
                    kernel.required_local_size ? "" : fmt::format("; {} would fit", text(fitting))));
  }
  if (kernel.local_bytes + argument_local_bytes > limits.local_bytes) {
    broken.push_back(
        fmt::format("the launch needs {} bytes of local memory ({} in variables, {} in arguments), but "
                    "the limit is {}",
                    kernel.local_bytes + argument_local_bytes, kernel.local_bytes, argument_local_bytes,
                    limits.local_bytes));
  }
  return broken;
}

}  // namespace kernscope
