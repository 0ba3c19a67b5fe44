#include "emulator/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "emulator/launcher.hpp"
#include "model/bind_arguments.hpp"
#include "model/immediate_backend.hpp"
#include "model/text.hpp"

namespace kernscope::emulator {
namespace {

constexpr DeviceLimits kLimits{.max_group_size = kMaxGroupSize,
                               .max_local_size = {kMaxGroupSize, kMaxGroupSize, kMaxGroupSize},
                               .local_bytes = 1 << 20};

class Emulator final : public ImmediateBackend {
 public:
  explicit Emulator(const BackendOptions& options) : launcher_(options, memory_) {}

  [[nodiscard]] DeviceInfo device() const override {
    return {"emulator",
            fmt::format("Kernscope's checked emulator, {}", counted(launcher_.threads(), "thread")), kLimits};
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
    buffers_.at(buffer)->definedness.mark_written(offset, data.size());
  }

  void read_now(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    std::ranges::copy(buffers_.at(buffer)->range(offset, data.size()), data.begin());
  }

  Outcome launch_now(const Launch& request) override {
    Program& program = programs_.at(request.program);
    const KernelSignature& kernel = find_kernel(program.ir().kernels, request.kernel);
    check_arguments(request.arguments, kernel);
    const DeviceLimits& limits = kernel.api == Api::Cuda ? kDefaultCudaLimits : kLimits;
    const auto broken = broken_limits(request.geometry, kernel, request.local_argument_bytes(), limits);
    if (!broken.empty()) return refused_launch(kernel.name, broken);
    Launch launch = request;
    launch.geometry.local =
        request.geometry.local.value_or(choose_local_size(request.geometry, kernel, limits));
    try {
      return launcher_.run(program, kernel, launch,
                           [this](BufferHandle handle) -> Buffer& { return *buffers_.at(handle); });
    } catch (const LimitExceeded& limit) {
      return refused_launch(kernel.name, {limit.what()}, limit.where());
    }
  }

  DeviceMemory memory_;  // Before the tables, whose buffers tell it when they go.
  Launcher launcher_;
  HandleTable<ProgramHandle, Program> programs_{"program"};
  HandleTable<BufferHandle, std::shared_ptr<Buffer>> buffers_{"buffer"};
};

}  // namespace

std::unique_ptr<Backend> open(const BackendOptions& options) { return std::make_unique<Emulator>(options); }

std::vector<KernelSignature> read_signatures(const ProgramSource& source) {
  return translate(source)->kernels;
}

}  // namespace kernscope::emulator
