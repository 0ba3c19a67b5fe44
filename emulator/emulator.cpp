#include "emulator/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/program.hpp"
#include "emulator/runtime/group.hpp"
#include "emulator/runtime/scheduler.hpp"
#include "model/bind_arguments.hpp"
#include "model/immediate_backend.hpp"
#include "model/stopwatch.hpp"
#include "model/text.hpp"

namespace kernscope::emulator {
namespace {

constexpr DeviceLimits kLimits{
    .max_group_size = 4096, .max_local_size = {4096, 4096, 4096}, .local_bytes = 1 << 20};
constexpr std::uint64_t kMaxGroupBytes = std::uint64_t{2} << 30;

class Emulator final : public ImmediateBackend {
 public:
  explicit Emulator(const BackendOptions& options)
      : control_(options.control != nullptr ? *options.control : own_control_), pool_(options.threads) {}

  [[nodiscard]] DeviceInfo device() const override {
    return {"emulator", fmt::format("Kernscope's checked emulator, {}", counted(pool_.size(), "thread")),
            kLimits};
  }

  BuiltProgram build(const ProgramSource& source) override {
    const ProgramHandle handle = programs_.add(Program(source, memory_));
    const ProgramIR& ir = programs_.at(handle).ir();
    return {handle, ir.kernels, ir.log};
  }

  BufferHandle create_buffer(const BufferDescription& description) override {
    const ElementType element = description.type.element;
    const auto buffer = memory_.allocate({description.name, element.name(), element.size()},
                                         description.type.bytes(), Space::Global);
    buffer->restrict_to(description.access);
    return buffers_.add(buffer);
  }

  BufferHandle find_variable(ProgramHandle program, const BufferDescription& description) override {
    const auto variable = programs_.at(program).find_variable(description);
    variable->restrict_to(description.access);
    return buffers_.add(variable);
  }

  using ImmediateBackend::release;
  void release(ProgramHandle program) override { programs_.take(program); }
  void release(BufferHandle buffer) override { buffers_.take(buffer); }

 private:
  void write_now(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    std::ranges::copy(data, buffers_.at(buffer)->range(offset, data.size()).begin());
  }

  void read_now(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    std::ranges::copy(buffers_.at(buffer)->range(offset, data.size()), data.begin());
  }

  Outcome launch_now(const Launch& request) override {
    Program& program = programs_.at(request.program);
    const KernelSignature& kernel = find_kernel(program.ir().kernels, request.kernel);
    check_arguments(request.arguments, kernel);
    const auto broken = broken_limits(request.geometry, kernel, request.local_argument_bytes(), kLimits);
    if (!broken.empty()) return refused_launch(kernel.name, broken);
    Launch launch = request;
    launch.geometry.local =
        request.geometry.local.value_or(choose_local_size(request.geometry, kernel, kLimits));
    try {
      return run(program, kernel, launch);
    } catch (const LimitExceeded& limit) {
      return refused_launch(kernel.name, {limit.what()}, limit.where());
    }
  }

  static Specialisation specialise(const Launch& launch) {
    const auto has_offset = [](const Argument& argument) {
      const auto* buffer = std::get_if<BufferArgument>(&argument);
      return buffer != nullptr && buffer->offset != 0;
    };
    return {.local_size = launch.geometry.local.value_or(Size3{}),
            .buffer_offsets = std::ranges::any_of(launch.arguments, has_offset)};
  }

  Outcome run(Program& program, const KernelSignature& kernel, const Launch& launch) {
    const Stopwatch clock;
    const CompiledKernel& compiled = program.compiled(kernel, specialise(launch));
    const double compile_seconds = clock.seconds();
    const auto buffer_of = [this](BufferHandle handle) -> Buffer& { return *buffers_.at(handle); };
    const LaunchState state(compiled, launch, buffer_of, program.variables(), memory_, control_);
    if (Group::footprint(state) > kMaxGroupBytes) {
      throw LimitExceeded(
          fmt::format("a group needs {} bytes for the private memory of its work-items, but the limit "
                      "is {}; use a smaller local size",
                      Group::footprint(state), kMaxGroupBytes));
    }
    Outcome outcome = run_groups(state, pool_);
    outcome.local_size = launch.geometry.local;
    outcome.compile_seconds = compile_seconds;
    outcome.run_seconds = clock.seconds() - compile_seconds;
    return outcome;
  }

  RunControl own_control_;
  RunControl& control_;
  ThreadPool pool_;
  DeviceMemory memory_;  // Before the tables, whose buffers tell it when they go.
  HandleTable<ProgramHandle, Program> programs_{"program"};
  HandleTable<BufferHandle, std::shared_ptr<Buffer>> buffers_{"buffer"};
};

}  // namespace

std::unique_ptr<Backend> open(const BackendOptions& options) { return std::make_unique<Emulator>(options); }

std::vector<KernelSignature> read_signatures(const ProgramSource& source) {
  return translate(source)->kernels;
}

}  // namespace kernscope::emulator
