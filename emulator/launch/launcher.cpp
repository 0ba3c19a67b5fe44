#include "emulator/launch/launcher.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/runtime/races/race_detector.hpp"
#include "emulator/runtime/scheduler/scheduler.hpp"
#include "emulator/runtime/state/group.hpp"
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
  if (suspension.kind == StopKind::Start) return "start";
  if (suspension.kind == StopKind::Spin) return "waiting loop";
  return suspension.is_barrier() ? "barrier" : "collective";
}

std::vector<RegionLanes> regions_of(const KernelLayout& layout) {
  std::vector<RegionLanes> regions;
  for (const Suspension& suspension : layout.suspensions) {
    if (suspension.resumes())
      regions.push_back({layout.sites[suspension.site].where, start_of(suspension), suspension.lanes,
                         suspension.why_scalar});
  }
  return regions;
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

Specialisation Launcher::specialise(const Request& request, Stepping stepping) const {
  const Checks checks = experiment ? Checks{.races = false, .uninit = false} : options_.checks;
  Specialisation result{
      .local_size = request.launch.geometry.local.value_or(Size3{}),
      .races = checks.races && stepping == Stepping::Off ? RaceMode::Prefilter : RaceMode::Off,
      .uninit = checks.uninit,
      .nan = checks.nan,
      .stepping = stepping};
  if (experiment) result.variation = experiment->variation;
  std::vector<const Buffer*> memories;
  for (const auto& variable : request.program.variables()) memories.push_back(variable.get());
  result.counts_operations = options_.counts_operations && !experiment && stepping == Stepping::Off;
  for (const Argument& argument : request.launch.arguments) {
    const auto* pointer = std::get_if<BufferArgument>(&argument);
    const std::size_t index = result.is_pointer.size();
    if (pointer != nullptr && pointer->image) result.images[index] = pointer->image->format;
    if (request.kernel.parameters[index].kind == ParameterKind::Sampler)
      result.samplers[index] = sampler_in(std::get<ValueArgument>(argument));
    result.is_pointer.push_back(!std::holds_alternative<ValueArgument>(argument));
    result.buffer_offsets |= pointer != nullptr && pointer->offset != 0;
    if (!checks.races && !checks.uninit) continue;
    Buffer* buffer = buffer_in(argument, request.buffer_of);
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

void Launcher::choose_effort(const Request& request, Specialisation& specialisation) const {
  const unsigned asked = options_.lanes.value_or(0);
  // A seed shuffles single work-items.
  if (experiment || asked == 1 || options_.seed) return;
  specialisation.effort =
      asked != 0
          ? Effort::ForcedLanes
          : request.program.workload(request.kernel).add_launch(volume(request.launch.geometry.global));
  specialisation.lanes = asked != 0 ? asked : host_lanes();
}

std::vector<UsedBuffer> Launcher::used_buffers(const Request& request, const KernelLayout& layout) const {
  std::map<Buffer*, Usage> usage;
  if (layout.wild_usage.read || layout.wild_usage.written) {
    for (Buffer* buffer : memory_.live_buffers()) usage[buffer] = layout.wild_usage;
  }
  for (const ObjectInfo& object : layout.objects) {
    Buffer* buffer = object.parameter
                         ? buffer_in(request.launch.arguments[*object.parameter], request.buffer_of)
                         : nullptr;
    if (object.variable) buffer = request.program.variables()[*object.variable].get();
    if (buffer != nullptr) usage[buffer].add(object.usage);
  }
  return {usage.begin(), usage.end()};
}

std::optional<Outcome> Launcher::attempt(Request& request, const Specialisation& specialisation) {
  const Stopwatch compiling;
  const CompiledKernel& compiled = request.program.compiled(request.kernel, specialisation);
  request.compile_seconds += compiling.seconds();
  const KernelLayout& layout = compiled.layout;

  const std::vector<UsedBuffer> buffers = used_buffers(request, layout);
  for (const auto& [buffer, usage] : buffers) {
    if (layout.uninit) buffer->expose_definedness(usage.copied_into);
    buffer->widest_store = std::max(buffer->widest_store, usage.widest_store);
  }
  depends_on_order = layout.depends_on_order;
  uses_heap = layout.uses_heap;
  buffers_used = buffers;
  const std::uint64_t groups = volume(request.launch.geometry.global) / volume(specialisation.local_size);
  if (layout.races == RaceMode::Prefilter) prefilter_.begin(buffers, groups);
  LaunchState state(compiled, request.launch, request.buffer_of, request.program.variables(), memory_,
                    *options_.control);
  state.seed = experiment ? experiment->seed : options_.seed;
  state.heap = &heap_;
  state.is_strict = options_.checks.strict;
  state.groups = only_groups.value_or(state.groups);
  state.race_sides = race_sides;
  check_footprint(state);
  if (experiment) {
    unspecified_ops = layout.unspecified_ops;
    if (experiment->on_one_thread || experiment->seed || experiment->variation.traces_writes)
      return run_groups(state, one_thread_);
  }
  if (layout.races == RaceMode::Off) return run_groups(state, pool_);
  if (layout.races == RaceMode::Exact) {
    RaceDetector detector(state, buffers);
    state.detector = &detector;
    return run_groups(state, pool_);
  }
  state.prefilter = &prefilter_;
  Outcome outcome = run_groups(state, pool_);
  // After a cancellation a second run would end at once, and say less than this one does.
  if (options_.control->cancel != CancelReason::None) return outcome;
  if (!state.is_race_suspected() && !prefilter_.owned_and_foreign_cells_conflict(buffers)) return outcome;
  prefilter_.undo(buffers);
  return std::nullopt;
}

const CompiledKernel& Launcher::compile_for_stepping(Program& program, const KernelSignature& kernel,
                                                     const Launch& launch,
                                                     const LaunchState::BufferFinder& buffer_of,
                                                     Stepping stepping) {
  return program.compiled(kernel, specialise({program, kernel, launch, buffer_of}, stepping));
}

std::unique_ptr<LaunchState> Launcher::prepare_stepping(Program& program, const KernelSignature& kernel,
                                                        const Launch& launch,
                                                        const LaunchState::BufferFinder& buffer_of,
                                                        Stepping stepping) {
  const CompiledKernel& compiled = compile_for_stepping(program, kernel, launch, buffer_of, stepping);
  for (const auto& [buffer, usage] : used_buffers({program, kernel, launch, buffer_of}, compiled.layout))
    buffer->expose_definedness(usage.copied_into);
  auto state = std::make_unique<LaunchState>(compiled, launch, buffer_of, program.variables(), memory_,
                                             never_cancelled_);
  state->heap = &heap_;
  state->is_strict = options_.checks.strict;
  check_footprint(*state);
  return state;
}

Outcome Launcher::run(Program& program, const KernelSignature& kernel, const Launch& launch,
                      const LaunchState::BufferFinder& buffer_of) {
  const Stopwatch clock;
  Request request{program, kernel, launch, buffer_of};
  Specialisation specialisation = specialise(request);
  choose_effort(request, specialisation);
  std::optional<Outcome> outcome = attempt(request, specialisation);
  while (!outcome) {
    specialisation.races = RaceMode::Exact;
    outcome = attempt(request, specialisation);
  }
  if (options_.shows_lanes) outcome->regions = regions_of(program.compiled(kernel, specialisation).layout);
  outcome->local_size = launch.geometry.local;
  outcome->compile_seconds = request.compile_seconds;
  outcome->run_seconds = clock.seconds() - request.compile_seconds;
  return *std::move(outcome);
}

}  // namespace kernscope::core::emulator
