#include "emulator/launch/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/scheduler/scheduler.hpp"
#include "emulator/runtime/state/group.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {
namespace {

constexpr std::uint64_t kMaxGroupBytes = std::uint64_t{2} << 30;

Buffer* buffer_in(const Argument& argument, const LaunchState::BufferFinder& buffer_of) {
  const auto* pointer = std::get_if<BufferArgument>(&argument);
  return pointer != nullptr && pointer->buffer ? &buffer_of(*pointer->buffer) : nullptr;
}

void check_footprint(const LaunchState& state) {
  if (Group::footprint(state) <= kMaxGroupBytes) return;
  throw LimitExceeded(
      fmt::format("a group needs {} bytes for the private memory of its work-items, but the limit is {}; use "
                  "a smaller local size",
                  Group::footprint(state), kMaxGroupBytes));
}

std::string start_of(const Suspension& suspension) {
  if (suspension.is<at::Start>()) return "start";
  if (suspension.is<at::Spin>()) return "waiting loop";
  return suspension.is_barrier() ? "barrier" : "collective";
}

std::vector<RegionLanes> regions_of(const KernelLayout& layout) {
  std::vector<RegionLanes> regions;
  for (std::size_t point = 0; point < layout.regions.size(); ++point) {
    const Suspension& start = layout.suspensions[point];
    const RegionPlan& plan = layout.regions[point];
    if (start.resumes())
      regions.push_back({layout.sites[start.site].where, start_of(start), plan.lanes, plan.why_scalar});
  }
  return regions;
}

LaunchResult refusal(const KernelSignature& kernel, const std::vector<std::string>& faults,
                     const SourceLocation& where = {}) {
  return {refused_launch(kernel.name, faults, where), true};
}

}  // namespace

Launcher::Launcher(const BackendOptions& options, DeviceMemory& memory)
    : options_(options),
      memory_(memory),
      heap_(memory),
      pool_(options.seed && options.threads == 0 ? 1 : options.threads) {
  if (options_.control == nullptr) options_.control = &own_control_;
  if (const char* lanes = std::getenv("KERNSCOPE_LANES"); lanes != nullptr && !options_.lanes)
    options_.lanes = parse_lanes(lanes, "KERNSCOPE_LANES");
}

Specialisation Launcher::specialise(const ReadyLaunch& ready, const LaunchOptions& how,
                                    Stepping stepping) const {
  const std::optional<Experiment>& experiment = how.experiment;
  Checks checks = experiment ? Checks{.races = false, .uninit = false} : options_.checks;
  checks.races &= how.may_check_races;
  Specialisation result{
      .local_size = ready.launch.geometry.local.value_or(Size3{}),
      .races = checks.races && stepping == Stepping::Off ? RaceMode::Prefilter : RaceMode::Off,
      .uninit = checks.uninit,
      .nan = checks.nan,
      .stepping = stepping};
  if (experiment) result.variation = experiment->variation;
  std::vector<const Buffer*> memories;
  for (const auto& variable : ready.program.variables()) memories.push_back(variable.get());
  result.counts_operations = options_.counts_operations && !experiment && stepping == Stepping::Off;
  for (const Argument& argument : ready.launch.arguments) {
    const auto* pointer = std::get_if<BufferArgument>(&argument);
    const std::size_t index = result.is_pointer.size();
    if (pointer != nullptr && pointer->image) result.images[index] = pointer->image->format;
    if (ready.kernel.parameters[index].kind == ParameterKind::Sampler)
      result.samplers[index] = sampler_in(std::get<ValueArgument>(argument));
    result.is_pointer.push_back(!std::holds_alternative<ValueArgument>(argument));
    result.buffer_offsets |= pointer != nullptr && pointer->offset != 0;
    if (!checks.races && !checks.uninit) continue;
    Buffer* buffer = buffer_in(argument, ready.buffer_of);
    memories.push_back(buffer);
    // One stepping build serves at any time in the run.
    const bool is_defined =
        stepping == Stepping::Off && (!checks.uninit || buffer == nullptr || buffer->definedness.is_whole());
    result.arguments.push_back(
        {.memory = static_cast<std::size_t>(std::ranges::find(memories, buffer) - memories.begin()),
         .defined = is_defined});
  }
  return result;
}

void Launcher::choose_effort(const ReadyLaunch& ready, Specialisation& specialisation) const {
  const unsigned asked = options_.lanes.value_or(0);
  // A seed shuffles single work-items.
  if (asked == 1 || options_.seed) return;
  specialisation.effort =
      asked != 0 ? Effort::ForcedLanes
                 : ready.program.workload(ready.kernel).add_launch(volume(ready.launch.geometry.global));
  specialisation.lanes = asked != 0 ? asked : host_lanes();
}

std::vector<UsedBuffer> Launcher::used_buffers(const ReadyLaunch& ready, const KernelLayout& layout) const {
  std::map<Buffer*, Usage> usage;
  if (layout.wild_usage.read || layout.wild_usage.written) {
    for (Buffer* buffer : memory_.live_buffers()) usage[buffer] = layout.wild_usage;
  }
  for (const ObjectInfo& object : layout.objects) {
    Buffer* buffer =
        object.parameter ? buffer_in(ready.launch.arguments[*object.parameter], ready.buffer_of) : nullptr;
    if (object.variable) buffer = ready.program.variables()[*object.variable].get();
    if (buffer != nullptr) usage[buffer].add(object.usage);
  }
  return {usage.begin(), usage.end()};
}

std::unique_ptr<LaunchState> Launcher::lay_out(const ReadyLaunch& ready, const CompiledKernel& compiled,
                                               RunControl& control) {
  auto state = std::make_unique<LaunchState>(compiled, ready.launch, ready.buffer_of,
                                             ready.program.variables(), memory_, control);
  state->heap = &heap_;
  state->is_strict = options_.checks.strict;
  check_footprint(*state);
  return state;
}

std::optional<Outcome> Launcher::attempt(const ReadyLaunch& ready, const LaunchOptions& how,
                                         const CompiledKernel& compiled,
                                         std::span<const UsedBuffer> buffers) {
  const RaceMode races = compiled.layout.races.mode;
  for (const auto& [buffer, usage] : buffers) {
    if (compiled.layout.uninit) buffer->expose_definedness(usage.copied_into);
    buffer->widest_store = std::max(buffer->widest_store, usage.widest_store);
  }
  // Before the objects are laid out, since it gives them their cells.
  const Geometry& geometry = ready.launch.geometry;
  if (races == RaceMode::Prefilter)
    prefilter_.begin(buffers, volume(geometry.global) / volume(geometry.local.value_or(Size3{1, 1, 1})));

  const std::unique_ptr<LaunchState> state = lay_out(ready, compiled, *options_.control);
  const std::optional<Experiment>& experiment = how.experiment;
  state->seed = experiment ? experiment->seed : options_.seed;
  state->groups = how.only_groups.value_or(state->groups);
  state->race_sides = how.race_sides;
  if (experiment && (experiment->on_one_thread || experiment->seed || experiment->variation.traces_writes))
    return run_groups(*state, one_thread_);
  if (races == RaceMode::Off) return run_groups(*state, pool_);
  if (races == RaceMode::Exact) {
    RaceDetector detector(*state, buffers);
    state->detector = &detector;
    return run_groups(*state, pool_);
  }

  state->prefilter = &prefilter_;
  Outcome outcome = run_groups(*state, pool_);
  // After a cancellation a second run would end at once, and say less than this one does.
  if (options_.control->cancel != CancelReason::None) return outcome;
  if (!state->is_race_suspected() && !prefilter_.owned_and_foreign_cells_conflict(buffers)) return outcome;
  prefilter_.undo(buffers);
  return std::nullopt;
}

const CompiledKernel& Launcher::compile_for_stepping(const ReadyLaunch& ready, Stepping stepping) const {
  return ready.program.compiled(ready.kernel, specialise(ready, {}, stepping));
}

std::unique_ptr<LaunchState> Launcher::prepare_stepping(const ReadyLaunch& ready, Stepping stepping) {
  const CompiledKernel& compiled = compile_for_stepping(ready, stepping);
  for (const auto& [buffer, usage] : used_buffers(ready, compiled.layout))
    buffer->expose_definedness(usage.copied_into);
  return lay_out(ready, compiled, never_cancelled_);
}

LaunchResult Launcher::run_within_limits(const ReadyLaunch& ready, const LaunchOptions& how) {
  const Stopwatch clock;
  Specialisation specialisation = specialise(ready, how, Stepping::Off);
  if (!how.experiment) choose_effort(ready, specialisation);
  for (double compile_seconds = 0;; specialisation.races = RaceMode::Exact) {
    const Stopwatch compiling;
    const CompiledKernel& compiled = ready.program.compiled(ready.kernel, specialisation);
    compile_seconds += compiling.seconds();
    const KernelLayout& layout = compiled.layout;
    const std::vector<UsedBuffer> buffers = used_buffers(ready, layout);
    // Taken first, since a kernel that calls free may end a buffer's life.
    std::map<DeviceAddress, Usage> usage;
    for (const auto& [buffer, use] : buffers) usage[buffer->object.address] = use;

    std::optional<Outcome> outcome = attempt(ready, how, compiled, buffers);
    if (!outcome) continue;
    if (options_.shows_lanes) outcome->regions = regions_of(layout);
    outcome->local_size = ready.launch.geometry.local;
    outcome->compile_seconds = compile_seconds;
    outcome->run_seconds = clock.seconds() - compile_seconds;
    return {*std::move(outcome),   false, layout.depends_on_order, layout.uses_heap, std::move(usage),
            layout.unspecified_ops};
  }
}

LaunchResult Launcher::run(const ReadyLaunch& ready, const LaunchOptions& how) {
  if (!ready.broken_limits.empty()) return refusal(ready.kernel, ready.broken_limits);
  try {
    return run_within_limits(ready, how);
  } catch (const LimitExceeded& limit) {
    return refusal(ready.kernel, {limit.what()}, limit.where());
  }
}

}  // namespace kernscope::core::emulator
