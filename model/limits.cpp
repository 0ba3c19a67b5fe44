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

/// The words of an API.
struct Terms {
  std::string_view item;
  std::string_view group;
  std::string_view local_size;
  std::string_view required_size;
};

const Terms& terms_of(const KernelSignature& kernel) {
  static constexpr Terms kOpenCL{"work-items", "group", "local size", "reqd_work_group_size"};
  static constexpr Terms kCuda{"threads", "block", "block size", ".reqntid"};
  return kernel.api == Api::Cuda ? kCuda : kOpenCL;
}

DeviceLimits narrowed(DeviceLimits limits, const KernelSignature& kernel) {
  limits.max_group_size = std::min(limits.max_group_size, kernel.max_group_size.value_or(UINT64_MAX));
  return limits;
}

/// What is wrong with the local size, as the end of a sentence; empty if nothing is.
std::string local_size_fault(const Geometry& geometry, const Size3& local, const KernelSignature& kernel,
                             const DeviceLimits& limits) {
  const Terms& terms = terms_of(kernel);
  if (volume(local) == 0) return fmt::format("has no {}", terms.item);
  if (const std::uint64_t most = narrowed(limits, kernel).max_group_size; volume(local) > most) {
    return fmt::format("is {} {}, but {} {}", volume(local), terms.item,
                       most < limits.max_group_size ? "the kernel's launch bounds allow"
                                                    : fmt::format("a {} may have", terms.group),
                       most);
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

std::string grid_fault(const Geometry& geometry, const Size3& local, const KernelSignature& kernel,
                       const DeviceLimits& limits) {
  for (std::size_t axis = 0; axis < 3; ++axis) {
    const std::uint64_t groups = geometry.global[axis] / local[axis];
    if (groups <= limits.max_groups[axis]) continue;
    return fmt::format("the grid has {} {}s on axis {}, but the limit is {}", groups, terms_of(kernel).group,
                       axis, limits.max_groups[axis]);
  }
  return "";
}

std::string size_fault(const Geometry& geometry, const KernelSignature& kernel, const DeviceLimits& limits) {
  const Terms& terms = terms_of(kernel);
  const auto text = [&](const Size3& size) { return format_size(size, geometry.rank); };
  const Size3 local = geometry.local.value_or(choose_local_size(geometry, kernel, limits));
  if (kernel.required_local_size && local != *kernel.required_local_size) {
    return fmt::format("{} {} is not the kernel's {} of {}", terms.local_size, text(local),
                       terms.required_size, format_size(*kernel.required_local_size, 3));
  }
  const std::string fault = local_size_fault(geometry, local, kernel, limits);
  if (fault.empty()) return grid_fault(geometry, local, kernel, limits);
  const Size3 fitting = volume(local) == 0
                            ? choose_local_size(geometry, kernel, limits)
                            : fit(geometry, local, limits.max_group_size, narrowed(limits, kernel));
  return fmt::format("{} {} {}{}", terms.local_size, text(local), fault,
                     kernel.required_local_size ? "" : fmt::format("; {} would fit", text(fitting)));
}

std::string memory_fault(const KernelSignature& kernel, std::uint64_t argument_bytes,
                         const DeviceLimits& limits) {
  if (kernel.local_bytes > limits.variable_local_bytes) {
    return fmt::format(
        "the kernel has {} bytes of static shared memory, but the limit is {}; more must be dynamic",
        kernel.local_bytes, limits.variable_local_bytes);
  }
  const std::uint64_t total = kernel.local_bytes + argument_bytes;
  if (total <= limits.local_bytes) return "";
  if (kernel.api == Api::Cuda) {
    return fmt::format(
        "the launch needs {} bytes of shared memory ({} static, {} dynamic), but the limit is {}", total,
        kernel.local_bytes, argument_bytes, limits.local_bytes);
  }
  return fmt::format(
      "the launch needs {} bytes of local memory ({} in variables, {} in arguments), but the limit is {}",
      total, kernel.local_bytes, argument_bytes, limits.local_bytes);
}

}  // namespace

Size3 choose_local_size(const Geometry& geometry, const KernelSignature& kernel, const DeviceLimits& limits,
                        std::uint64_t budget) {
  return kernel.required_local_size.value_or(
      fit(geometry, {budget, budget, budget}, budget, narrowed(limits, kernel)));
}

std::vector<std::string> broken_limits(const Geometry& geometry, const KernelSignature& kernel,
                                       std::uint64_t argument_local_bytes, const DeviceLimits& limits) {
  if (const std::uint64_t items = volume(geometry.global); items == 0 || items > kMaxWorkItems) {
    return {fmt::format("global size {} must have from 1 to 2^48 {}",
                        format_size(geometry.global, geometry.rank), terms_of(kernel).item)};
  }
  std::vector<std::string> broken{size_fault(geometry, kernel, limits),
                                  memory_fault(kernel, argument_local_bytes, limits)};
  std::erase(broken, "");
  return broken;
}

}  // namespace kernscope
