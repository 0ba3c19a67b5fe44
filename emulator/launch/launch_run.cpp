#include "emulator/launch/launch_run.hpp"

#include <fmt/format.h>

#include "emulator/runtime/state/group.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxGroupBytes = std::uint64_t{2} << 30;

void check_footprint(const LaunchState& state) {
  if (Group::footprint(state) <= kMaxGroupBytes) return;
  throw LimitExceeded(
      fmt::format("a group needs {} bytes for the private memory of its work-items, but the limit is {}; use "
                  "a smaller local size",
                  Group::footprint(state), kMaxGroupBytes));
}

}  // namespace

Buffer* ReadyLaunch::buffer_in(const Argument& argument) const {
  const auto* pointer = std::get_if<BufferArgument>(&argument);
  return pointer != nullptr && pointer->buffer ? &buffer_of(*pointer->buffer) : nullptr;
}

Buffer* ReadyLaunch::buffer_behind(const ObjectInfo& object) const {
  if (object.variable) return program.variables()[*object.variable].get();
  return object.parameter ? buffer_in(launch.arguments[*object.parameter]) : nullptr;
}

const CompiledKernel& LaunchRun::compile(const Specialisation& specialisation) {
  const Stopwatch clock;
  const CompiledKernel& compiled = ready.program.compiled(ready.kernel, specialisation);
  compile_seconds_ += clock.seconds();
  return compiled;
}

std::vector<UsedBuffer> LaunchRun::used_buffers(const KernelLayout& layout) const {
  std::map<Buffer*, Usage> usage;
  if (layout.wild_usage.read || layout.wild_usage.written) {
    for (Buffer* buffer : memory.live_buffers()) usage[buffer] = layout.wild_usage;
  }
  for (const ObjectInfo& object : layout.objects) {
    if (Buffer* buffer = ready.buffer_behind(object)) usage[buffer].add(object.usage);
  }
  return {usage.begin(), usage.end()};
}

Interlude LaunchRun::interlude() const {
  if (!ready.launch.on_early_finding) return {};
  return [this](const std::vector<Finding>& findings) {
    for (const Finding& finding : findings) ready.launch.on_early_finding(finding);
  };
}

std::unique_ptr<LaunchState> LaunchRun::lay_out(const CompiledKernel& compiled, RunControl& control) const {
  auto state = std::make_unique<LaunchState>(compiled, ready.launch, ready.buffer_of,
                                             ready.program.variables(), memory, control);
  state->heap = &heap;
  state->is_strict = options.checks.strict;
  state->seed = how.experiment ? how.experiment->seed : options.seed;
  state->groups = how.only_groups.value_or(state->groups);
  state->race_sides = how.race_sides;
  check_footprint(*state);
  return state;
}

}  // namespace kernscope::core::emulator
