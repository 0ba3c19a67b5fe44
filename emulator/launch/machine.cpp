#include "emulator/launch/machine.hpp"

#include "model/backend/launch_needs.hpp"
#include "model/limits/local_size.hpp"
#include "model/plan/bind_arguments.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr DeviceLimits kLimits{.max_group_size = kMaxGroupSize,
                               .max_local_size = {kMaxGroupSize, kMaxGroupSize, kMaxGroupSize},
                               .local_bytes = 1 << 20};

/// Another device's limits, as far as the emulator can go.
DeviceLimits within_reach(DeviceLimits limits) {
  constexpr std::uint64_t kMostLocalBytes = 64 << 20;
  limits.max_group_size = std::min(limits.max_group_size, kLimits.max_group_size);
  limits.local_bytes = std::min(limits.local_bytes, kMostLocalBytes);
  return limits;
}

/// The debugger shows never-written values and has to know of races, whichever findings the user wants.
BackendOptions for_launcher(BackendOptions options, Purpose purpose) {
  if (purpose == Purpose::Debugging) options.checks.races = options.checks.uninit = true;
  return options;
}

}  // namespace

Machine::Machine(const BackendOptions& given, Purpose use)
    : options(given), purpose(use), launcher(for_launcher(given, use), memory) {}

DeviceLimits Machine::limits_for(Api api) const {
  if (options.limits) return within_reach(*options.limits);
  return api == Api::Cuda ? kDefaultCudaLimits : kLimits;
}

ReadyLaunch Machine::make_ready(const Launch& launch) {
  Program& program = programs.at(launch.program);
  const KernelSignature& kernel = find_kernel(program.ir().kernels, launch.kernel);
  check_arguments(launch.arguments, kernel);
  const DeviceLimits limits = limits_for(kernel.api);
  const auto size_of = [this](BufferHandle handle) { return buffer(handle).data.size(); };
  ReadyLaunch ready{program, kernel, launch,
                    [this](BufferHandle handle) -> Buffer& { return buffer(handle); },
                    broken_limits(needs_of(launch, kernel, size_of), kernel, limits)};
  if (ready.broken_limits.empty())
    ready.launch.geometry.local = choose_local_size(launch.geometry, kernel, limits);
  return ready;
}

}  // namespace kernscope::core::emulator
