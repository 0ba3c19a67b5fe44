#include "emulator/emulator.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "emulator/debugger/debugger.hpp"
#include "emulator/debugger/replay/engine.hpp"
#include "emulator/launch/launcher.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/limits/local_size.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/text.hpp"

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

class CompilingEmulator final : public Emulator {
 public:
  CompilingEmulator(const BackendOptions& options, Purpose purpose)
      : purpose_(purpose),
        checks_(options.checks),
        control_(options.control),
        launcher_(for_launcher(options, purpose), memory_) {
    if (options.limits) limits_ = within_reach(*options.limits);
  }

  [[nodiscard]] DeviceInfo device() const override {
    return {"emulator",
            fmt::format("Kernscope's checked emulator, {}", counted(launcher_.threads(), "thread")),
            limits_.value_or(kLimits), "Kernscope"};
  }

  BuiltProgram build(const ProgramSource& source) override {
    const ProgramHandle handle = programs_.add(Program(source, purpose_, memory_));
    const ProgramIR& ir = programs_.at(handle).ir();
    return {handle, ir.kernels, ir.log, ir.note, !ir.stands_in_for_optimised};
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

  std::span<const std::byte> written_bits(BufferHandle handle) override {
    Buffer& buffer = *buffers_.at(handle);
    const std::byte* bits = checks_.uninit ? buffer.definedness.bits_for_launch(false) : nullptr;
    return {bits, bits != nullptr ? buffer.data.size() : 0};
  }

  std::uint64_t widest_store(BufferHandle buffer) override { return buffers_.at(buffer)->widest_store; }

  void rename(BufferHandle buffer, const std::string& name) override {
    buffers_.at(buffer)->declaration.name = name;
  }

  std::span<std::byte> contents(BufferHandle buffer) override { return buffers_.at(buffer)->data.bytes(); }

  void mark_written(BufferHandle buffer, std::uint64_t offset, std::uint64_t size) override {
    buffers_.at(buffer)->definedness.mark_written(offset, size);
  }

  bool holds_pointers(BufferHandle handle) override {
    const auto bytes = contents(handle);
    const std::span words(reinterpret_cast<const std::uint64_t*>(bytes.data()),
                          bytes.size() / sizeof(std::uint64_t));
    return std::ranges::any_of(words, [&](std::uint64_t word) {
      const Buffer* target = memory_.find(word);
      return target != nullptr && word - target->object.address <= target->data.size();
    });
  }

  BufferUse use_in_last_launch(BufferHandle handle) override {
    const auto used =
        std::ranges::find(launcher_.buffers_used, buffers_.at(handle).get(), &UsedBuffer::first);
    return used == launcher_.buffers_used.end() ? BufferUse{}
                                                : BufferUse{used->second.read, used->second.written};
  }

  std::vector<BufferDescription> variables_of(ProgramHandle handle) override {
    std::vector<BufferDescription> variables;
    for (const ProgramVariable& variable : programs_.at(handle).ir().variables) {
      const bool is_ptx = !variable.symbol.empty();
      const bool is_fixed =
          is_ptx ? variable.declaration.name.starts_with('(') : variable.constant || variable.is_compiled_in;
      if (!is_fixed)
        variables.push_back(
            {is_ptx ? variable.symbol : variable.declaration.name, {{Scalar::U8}, {variable.size}}});
    }
    return variables;
  }

  std::map<std::string, BufferHandle> symbols_of(ProgramHandle handle) override {
    const Program& program = programs_.at(handle);
    std::map<std::string, BufferHandle> symbols;
    for (std::size_t i = 0; i < program.variables().size(); ++i)
      symbols[program.ir().variables[i].symbol] = buffers_.add(program.variables()[i]);
    return symbols;
  }

  std::uint64_t address_of(BufferHandle buffer) override { return buffers_.at(buffer)->object.address; }

  void move_to_host(BufferHandle buffer, std::byte* memory, std::uint64_t margin) override {
    memory_.move_to_host(*buffers_.at(buffer), memory, margin);
  }

  std::vector<std::string> undefined_functions_of(ProgramHandle handle) override {
    return undefined_functions(programs_.at(handle).ir());
  }

  void check_races(bool wanted) override { launcher_.check_races(wanted); }
  void set_heap_size(std::uint64_t bytes) override { launcher_.heap().set_size(bytes); }
  [[nodiscard]] bool last_launch_uses_heap() const override { return launcher_.uses_heap; }

  void set_experiment(std::optional<Experiment> experiment) override {
    launcher_.experiment = std::move(experiment);
  }
  [[nodiscard]] const std::vector<UnspecifiedOp>& unspecified_ops() const override {
    return launcher_.unspecified_ops;
  }

  WriteTrace& trace(BufferHandle handle) override {
    Buffer& buffer = *buffers_.at(handle);
    return buffer.trace ? *buffer.trace
                        : buffer.trace.emplace(WriteTrace{std::vector<bool>(buffer.data.size())});
  }

  void checkpoint() override {
    kept_.clear();
    for (const Buffer* buffer : memory_.live_buffers()) {
      const auto bytes = buffer->data.bytes();
      if (buffer->object.writable != 0)
        kept_.emplace_back(buffer->object.address, Bytes(bytes.begin(), bytes.end()));
    }
  }

  void restore() override {
    for (const auto& [address, bytes] : kept_) {
      if (const Buffer* buffer = memory_.find(address)) std::ranges::copy(bytes, buffer->data.data());
    }
  }

  std::unique_ptr<debug::Debugger> debug(debug::DebugPlan plan) override {
    if (purpose_ != Purpose::Debugging || control_ == nullptr)
      throw BackendError("this emulator was not opened for debugging");
    if (plan.launches.empty()) throw InputError("there is no launch to debug");
    debug::Engine engine{memory_,   launcher_,       programs_.at(plan.launches.front().launch.program),
                         *control_, buffer_finder(), checks_};
    for (const debug::DebuggedLaunch& launch : plan.launches)
      engine.launches.push_back(blame(launch.where, [&] { return make_ready(launch.launch); }));
    return std::make_unique<debug::Debugger>(std::move(engine), std::move(plan));
  }

 private:
  void write_now(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    std::ranges::copy(data, buffers_.at(buffer)->range(offset, data.size()).begin());
    buffers_.at(buffer)->definedness.mark_written(offset, data.size());
  }

  void read_now(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    std::ranges::copy(buffers_.at(buffer)->range(offset, data.size()), data.begin());
  }

  void copy_now(const BufferCopy& copy) override {
    Buffer& to = *buffers_.at(copy.to);
    Buffer& from = *buffers_.at(copy.from);
    if (copy.size == 0) return;
    std::memmove(to.range(copy.to_offset, copy.size).data(), from.range(copy.from_offset, copy.size).data(),
                 copy.size);
    to.widest_store = std::max(to.widest_store, from.widest_store);
    if (checks_.uninit)
      to.definedness.take_bits(copy.to_offset, from.definedness, copy.from_offset, copy.size);
  }

  LaunchState::BufferFinder buffer_finder() {
    return [this](BufferHandle handle) -> Buffer& { return *buffers_.at(handle); };
  }

  ReadyLaunch make_ready(const Launch& request) {
    const KernelSignature& kernel = find_kernel(programs_.at(request.program).ir().kernels, request.kernel);
    check_arguments(request.arguments, kernel);
    const DeviceLimits limits = limits_.value_or(kernel.api == Api::Cuda ? kDefaultCudaLimits : kLimits);
    const auto size_of = [this](BufferHandle handle) { return buffers_.at(handle)->data.size(); };
    const auto broken = broken_limits(needs_of(request, kernel, size_of), kernel, limits);
    if (!broken.empty()) return {&kernel, request, refused_launch(kernel.name, broken).findings};
    ReadyLaunch ready{&kernel, request};
    ready.launch.geometry.local = choose_local_size(request.geometry, kernel, limits);
    return ready;
  }

  Outcome launch_now(const Launch& request) override {
    const ReadyLaunch ready = make_ready(request);
    if (!ready.refusal.empty()) return {.findings = ready.refusal, .completed = false};
    try {
      return launcher_.run(programs_.at(request.program), *ready.kernel, ready.launch, buffer_finder());
    } catch (const LimitExceeded& limit) {
      return refused_launch(ready.kernel->name, {limit.what()}, limit.where());
    }
  }

  Purpose purpose_;
  Checks checks_;
  RunControl* control_;
  std::optional<DeviceLimits> limits_;
  std::vector<std::pair<std::uint64_t, Bytes>> kept_;  ///< By device address.
  DeviceMemory memory_;  // Before the tables, whose buffers tell it when they go.
  Launcher launcher_;
  HandleTable<ProgramHandle, Program> programs_{"program"};
  HandleTable<BufferHandle, std::shared_ptr<Buffer>> buffers_{"buffer"};
};

}  // namespace

std::unique_ptr<Emulator> open(const BackendOptions& options) {
  return std::make_unique<CompilingEmulator>(
      options, options.wants_device_code ? Purpose::Comparing : Purpose::Checking);
}

std::unique_ptr<Emulator> open_for_debugging(const BackendOptions& options) {
  return std::make_unique<CompilingEmulator>(options, Purpose::Debugging);
}

std::vector<KernelSignature> read_signatures(const ProgramSource& source) {
  return translate(source, Purpose::Comparing)->kernels;
}

}  // namespace kernscope::core::emulator
