#include "exec/cuda/launch.hpp"

#include "emulator/runtime/memory/device_heap.hpp"
#include "exec/common/session.hpp"
#include "exec/common/waiting_launches.hpp"
#include "exec/cuda/context.hpp"
#include "exec/cuda/device.hpp"
#include "exec/cuda/functions.hpp"
#include "exec/cuda/launch_arguments.hpp"
#include "exec/cuda/streams.hpp"
#include "model/languages/cuda/ptx_program.hpp"

namespace kernscope::core::exec::cuda {
namespace {

// Of CUlaunchAttributeID. The others are hints.
constexpr int kCooperative = 2;
constexpr int kClusterSize = 4;
constexpr int kProgrammaticSerialisation = 6;
constexpr int kProgrammaticEvent = 7;
constexpr int kCompletionEvent = 12;

Size3 sizes_of(const Dim3& dim) { return {dim.x, dim.y, dim.z}; }

Geometry geometry_of(const LaunchShape& shape) {
  Geometry geometry{.local = sizes_of(shape.block)};
  std::ranges::transform(sizes_of(shape.grid), sizes_of(shape.block), geometry.global.begin(),
                         std::multiplies());
  geometry.rank = geometry.global[1] > 1 ? 2 : 1;
  if (geometry.global[2] > 1) geometry.rank = 3;
  return geometry;
}

[[noreturn]] void refuse_size(int status, const KernelSignature& kernel, const std::string& fault) {
  Refusal refusal(status, fmt::format("kernel '{}' cannot be launched: {}", kernel.name, fault));
  refusal.kind = FindingKind::Limit;
  throw Refusal(refusal);
}

void check_size(const Function& function, const LaunchShape& shape) {
  const KernelSignature& kernel = *function.kernel;
  if (std::ranges::count(sizes_of(shape.grid), 0) + std::ranges::count(sizes_of(shape.block), 0) != 0)
    refuse_size(kInvalidValue, kernel, "a size of its grid or block is 0");
  const LaunchNeeds needs{geometry_of(shape), shape.shared_bytes, kernel.parameter_bytes};
  if (const auto broken = broken_limits(needs, kernel, session().settings().limits); !broken.empty())
    refuse_size(kInvalidValue, kernel, broken.front());
  if (std::cmp_greater(shape.shared_bytes, function.most_dynamic_bytes)) {
    refuse_size(kInvalidValue, kernel,
                fmt::format("it asks for {} bytes of dynamic shared memory, but has {} until its attribute "
                            "MaxDynamicSharedMemorySize is raised",
                            shape.shared_bytes, function.most_dynamic_bytes));
  }
  if (!shape.is_cooperative) return;
  const int most =
      attribute(DeviceAttribute::Multiprocessors) *
      resident_blocks(function, static_cast<std::int64_t>(volume(sizes_of(shape.block))), shape.shared_bytes);
  if (std::cmp_greater(volume(sizes_of(shape.grid)), most)) {
    refuse_size(kCooperativeLaunchTooLarge, kernel,
                fmt::format("a cooperative launch has {} blocks, but only {} can be resident",
                            volume(sizes_of(shape.grid)), most));
  }
}

/// Cooperative groups find their grid's barrier through two environment registers, high word first.
void set_environment(const Module& module, bool is_cooperative) {
  const auto registers = module.variables.find(std::string(core::cuda::kEnvironmentSymbol));
  if (registers == module.variables.end()) return;
  Address workspace = 0;
  if (is_cooperative) {
    static const Allocation& barrier = allocate(Allocation::Kind::Device, 16, nullptr);
    session().emulator().rename(barrier.buffer, "(grid barrier)");
    std::ranges::fill(session().host().contents(barrier.buffer), std::byte{0});
    session().host().mark_written(barrier.buffer, 0, barrier.size);
    workspace = barrier.address;
  }
  const std::array<std::uint32_t, 3> words{0, static_cast<std::uint32_t>(workspace >> 32),
                                           static_cast<std::uint32_t>(workspace)};
  std::memcpy(session().host().contents(registers->second->buffer).data(), words.data(), sizeof words);
}

/// The status with which a GPU would end the context; the emulator goes on after the other faults.
int fault_for(const Finding& finding) {
  if (finding.kind == FindingKind::Hang) return kLaunchTimeout;
  if (finding.kind != FindingKind::Trap) return 0;
  return finding.sub_kind == SubKind::FailedAssertion ? kAssert : kLaunchFailed;
}

TrackedMemory& heap() {
  static auto* const instance = [] {
    auto* memory = new TrackedMemory;
    memory->array = *emulator::DeviceHeap::any_block().declaration;
    memory->is_heap = true;
    return memory;
  }();
  return *instance;
}

std::pair<TrackedMemory*, std::uint64_t> locate(emulator::DeviceAddress buffer) {
  if (buffer == emulator::kWholeHeap) return {&heap(), 0};
  const Allocation* allocation = allocation_near(word_of(buffer));
  // The grid's barrier has no owner, and a GPU has one for each launch.
  return {allocation != nullptr && allocation->owner != nullptr ? allocation->tracked.get() : nullptr, 0};
}

struct ReadyKernel {
  void run(Command& command, const emulator::StallHandler& on_stall) const {
    const Module& module = *function.module;
    set_environment(module, shape.is_cooperative);
    Context::Settings& settings = find<Context>(context).settings;
    session().host().set_heap_size(settings.limits[kHeapLimit]);

    int fault = 0;
    ProgramLaunch request{module.source,
                          *function.kernel,
                          {module.program.handle, function.kernel->name, geometry_of(shape),
                           arguments.values(), shape.shared_bytes},
                          arguments.buffers(),
                          command.origin.caller};
    request.note = module.program.note;
    if (shape.is_cooperative) request.obstacle = "a launch file cannot ask for a cooperative launch";
    if (settings.limits[kHeapLimit] != emulator::kDefaultHeapBytes && module.calls_malloc)
      request.obstacle = "a launch file cannot set the heap's size";
    request.explain = [&](Finding& finding) {
      if (fault == 0) fault = fault_for(finding);
      arguments.explain(finding);
    };
    request.how.on_reach = [](emulator::DeviceAddress buffer) {
      if (const Allocation* allocation = allocation_at(word_of(buffer))) expose(*allocation);
    };
    request.how.on_stall = on_stall;
    request.how.on_progress = [&command](emulator::Touches touches, bool may_signal_host) {
      record_progress(command, std::move(touches), may_signal_host, locate);
    };
    arguments.expose_all();  // A capture reads them first.
    try {
      emulator::LaunchResult result = session().run(request);
      if (!result.completed && fault == 0) fault = kLaunchFailed;
      settings.has_used_heap |= result.uses_heap;
      function.may_stall = result.may_stall;
      record_launch(command, std::move(result.touches), locate);
    } catch (const InputError& error) {
      session().report(Failure{error.where(), error.what()});
      throw Refusal(kNotSupported, error.what(), Blame::None);
    }
    if (settings.fault == 0) settings.fault = fault;
  }

  const Function& function;
  LaunchShape shape;
  LaunchArguments arguments;
  Handle context;
};

template <bool kIsCooperative, class... Extra>
void launch_kernel(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x, unsigned y,
                   unsigned z, unsigned shared_bytes, Handle stream, void** parameters, Extra... extra) {
  launch(find<Function>(function),
         {{grid_x, grid_y, grid_z}, {x, y, z}, shared_bytes, stream, kIsCooperative}, parameters, extra...);
}

}  // namespace

LaunchShape with_attributes(LaunchShape shape, const LaunchAttribute* attributes, unsigned count) {
  require(count == 0 || attributes != nullptr, kInvalidValue, "the list of attributes is null");
  for (const auto& [id, value] : std::span(attributes, count)) {
    if (id == kCooperative) shape.is_cooperative = value[0] != 0;
    if (id == kProgrammaticSerialisation) shape.is_dependent = value[0] != 0;
    if (id == kClusterSize && value[0] * value[1] * value[2] > 1) refuse_feature("clusters");
    if (id == kProgrammaticEvent || id == kCompletionEvent) refuse_feature("events as launch attributes");
  }
  return shape;
}

void launch(const Function& function, const LaunchShape& shape, void** parameters, void** extra) {
  const Queue queue(shape.stream);
  const Module& module = *function.module;
  if (module.is_bound_to_context && module.owner != current_context().handle) {
    throw Refusal(
        kInvalidHandle,
        fmt::format("kernel '{}' belongs to another context than the current one", function.kernel->name),
        Blame::Error, {{module.life.made.place(), "its module was loaded here"}});
  }
  const auto ready = std::make_shared<const ReadyKernel>(
      ReadyKernel{function, shape, {function, parameters, extra}, current_context().handle});
  check_size(function, shape);
  if (shape.is_dependent) expect_concurrency();
  const auto work = [ready](Command& command) {
    if (ready->function.may_stall) {
      run_or_put_aside(command, [ready, &command](const auto& on_stall) { ready->run(command, on_stall); });
    } else {
      ready->run(command, nullptr);
    }
  };
  queue.submit_kernel(work, function.kernel->name, shape.is_dependent);
}

KERNSCOPE_DRIVER(cuLaunchKernel, launch_kernel<false, void**>)
KERNSCOPE_DRIVER(cuLaunchCooperativeKernel, launch_kernel<true>)
KERNSCOPE_DRIVER(cuLaunchKernelEx,
                 [](const LaunchConfig<unsigned>* config, Handle function, void** parameters, void** extra) {
                   const LaunchShape shape = shape_of(config);
                   launch(find<Function>(function), shape, parameters, extra);
                 })

}  // namespace kernscope::core::exec::cuda
