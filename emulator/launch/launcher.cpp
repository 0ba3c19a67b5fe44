#include "emulator/launch/launcher.hpp"

#include <algorithm>

#include "emulator/compiler/jit/host_compiler.hpp"
#include "emulator/launch/race_search.hpp"
#include "emulator/runtime/scheduler/scheduler.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::emulator {
namespace {

std::string start_of(const Suspension& suspension) {
  if (suspension.is<at::Start>()) return "start";
  if (suspension.is<at::Spin>()) return "waiting loop";
  return suspension.is_barrier() ? "barrier" : "collective";
}

std::vector<RegionLanes> regions_of(const CompiledKernel& kernel, const Demand& demand) {
  const KernelLayout& layout = kernel.layout;
  std::vector<RegionLanes> regions;
  for (std::uint32_t point = 0; point < layout.suspensions.size(); ++point) {
    const Suspension& start = layout.suspensions[point];
    if (!start.resumes()) continue;
    if (demand.wants_settled_code && layout.lanes > 1 && !kernel.code(point).is_settled())
      kernel.provide(point, demand);
    const RegionCode& code = kernel.code(point);
    std::string reason = layout.lanes == 1 ? layout.why_scalar : code.why_scalar;
    if (reason.empty() && code.lanes == 1) reason = "it has not done enough work to repay compiling vectors";
    regions.push_back({layout.sites[start.site].where, start_of(start), code.lanes, reason});
  }
  return regions;
}

Marking marking_for(WantedTouches wanted, std::span<const Buffer* const> named, const DeviceMemory& memory) {
  if (wanted == WantedTouches::None) return Marking::Off;
  const auto is_on_host = [](const Buffer* buffer) { return buffer != nullptr && buffer->is_on_host; };
  if (wanted == WantedTouches::All || std::ranges::any_of(named, is_on_host)) return Marking::All;
  return memory.has_any_on_host() ? Marking::WildPointers : Marking::Off;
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
  const Size3& global = ready.launch.geometry.global;
  Specialisation result{
      .races = checks.races && stepping == Stepping::Off ? RaceMode::Prefilter : RaceMode::Off,
      .is_flat = checks.races && volume(global) == global[0] && global[0] <= kMostFlatItems,
      .is_strict = checks.races && checks.strict,
      .uninit = checks.uninit,
      .nan = checks.nan,
      .stepping = stepping};
  result.may_tally = result.races == RaceMode::Prefilter && ready.program.race_memory(ready.kernel).may_tally;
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
    Buffer* buffer = ready.buffer_in(argument);
    memories.push_back(buffer);
    // One stepping build serves at any time in the run.
    const bool is_defined =
        stepping == Stepping::Off && (!checks.uninit || buffer == nullptr || buffer->definedness.is_whole());
    result.arguments.push_back(
        {.memory = static_cast<std::size_t>(std::ranges::find(memories, buffer) - memories.begin()),
         .defined = is_defined});
  }
  if (checks.races) result.marking = marking_for(how.touches, memories, memory_);
  return result;
}

void Launcher::choose_lanes(Specialisation& specialisation) const {
  const unsigned asked = options_.lanes.value_or(0);
  // A seed shuffles single work-items.
  if (asked == 1 || options_.seed) return;
  specialisation.forces_lanes = asked != 0;
  specialisation.host_lanes = host_lanes();
  specialisation.lanes = asked != 0 ? asked : host_lanes();
}

const CompiledKernel& Launcher::compile_for_stepping(const ReadyLaunch& ready, Stepping stepping) const {
  return ready.program.compiled(ready.kernel, specialise(ready, {}, stepping), ready.local_size());
}

std::unique_ptr<LaunchState> Launcher::prepare_stepping(const ReadyLaunch& ready, Stepping stepping) {
  const CompiledKernel& compiled = compile_for_stepping(ready, stepping);
  const LaunchOptions how;
  const LaunchRun run(ready, how, options_, memory_, heap_);
  for (const auto& [buffer, usage] : run.used_buffers(compiled.layout))
    buffer->expose_definedness(usage.copied_into);
  std::unique_ptr<LaunchState> state = run.lay_out(compiled, never_cancelled_);
  state->seed.reset();  // The debugger has an order of its own.
  return state;
}

LaunchResult Launcher::run_within_limits(const ReadyLaunch& ready, const LaunchOptions& how) {
  const Stopwatch clock;
  const double compiled_before = options_.control->compiling.seconds();
  Specialisation specialisation = specialise(ready, how, Stepping::Off);
  const std::optional<Experiment>& experiment = how.experiment;
  if (!experiment) choose_lanes(specialisation);
  LaunchRun run(ready, how, options_, memory_, heap_);
  run.wants_settled_code = specialisation.forces_lanes;
  const CompiledKernel* compiled = &run.compile(specialisation);
  const KernelLayout& layout = compiled->layout;
  std::map<DeviceAddress, Usage> usage;
  for (const auto& [buffer, use] : run.used_buffers(layout)) {
    usage[buffer->object.address] = use;
    run.prepare(*buffer, use, layout);
  }

  Outcome outcome;
  if (layout.races.mode == RaceMode::Off) {
    const bool is_serial =
        experiment && (experiment->on_one_thread || experiment->seed || experiment->variation.traces_writes);
    outcome = run_groups(*run.lay_out(*compiled, *options_.control), is_serial ? one_thread_ : pool_,
                         run.interlude());
  } else {
    RaceSearch search(run, specialisation, prefilter_, pool_, one_thread_);
    outcome = search.run();
    compiled = &search.kernel();
  }
  if (options_.shows_lanes)
    outcome.regions = regions_of(*compiled, {*options_.control, 0, specialisation.forces_lanes});
  run.save_code();
  outcome.local_size = ready.launch.geometry.local;
  outcome.compile_seconds = options_.control->compiling.seconds() - compiled_before;
  outcome.run_seconds = clock.seconds() - outcome.compile_seconds;
  Touches touches;
  if (specialisation.races != RaceMode::Off && how.touches != WantedTouches::None)
    touches = run.take_touches(layout);
  return {std::move(outcome),      false,
          layout.depends_on_order, layout.uses_heap,
          std::move(usage),        layout.unspecified_ops,
          std::move(touches),      has_any<at::Spin>(layout.suspensions)};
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
