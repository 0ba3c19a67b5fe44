
#include <fmt/format.h>

#include <array>
#include <bit>
#include <cstring>

#include "device/common/choose_device.hpp"
#include "device/cuda/devices.hpp"
#include "device/cuda/driver.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/languages/cuda/ptx_program.hpp"
#include "model/languages/cuda/signatures.hpp"
#include "model/limits/local_size.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/handle_table.hpp"
#include "model/support/stopwatch.hpp"
#include "model/support/text.hpp"

namespace kernscope::core::device::cuda {
namespace {

constexpr std::size_t kLogBytes = 64 << 10;

Handle load_module(const ProgramSource& source) {
  std::string log(kLogBytes, '\0');
  std::array options{JitOption::ErrorLog, JitOption::ErrorLogBytes};
  std::array<void*, 2> values{log.data(), std::bit_cast<void*>(kLogBytes - 1)};
  Handle module = nullptr;
  const Status status = driver().load_module.attempt(&module, source.text.c_str(), options.size(),
                                                     options.data(), values.data());
  if (status == 0) return module;
  log = trimmed(log.substr(0, log.find('\0')));
  if (!log.empty()) log += '\n';
  const std::string failure = "cuModuleLoadDataEx failed with " + describe(status);
  if (status == kInvalidPtx || status == kNoBinaryForGpu) {
    throw CompileError(source.path.string(), fmt::format("{}{}\n", log, failure));
  }
  const std::string_view advice =
      status == kUnsupportedPtxVersion ? "; update the driver, or compile with an older toolkit" : "";
  throw BackendError(std::string(trimmed(fmt::format("{}{}\n{}", failure, advice, log))));
}

int attribute_of(Handle function, FunctionAttribute which) {
  int value = 0;
  driver().function_attribute(&value, which, function);
  return value;
}

/// The worker's end releases whatever is left, even after a fault has ruined the context.
class CudaBackend final : public Backend {
 public:
  explicit CudaBackend(Device device) : device_(std::move(device)) {
    Handle context = nullptr;
    driver().retain_context(&context, device_.id);
    driver().set_context(context);
    driver().create_event(&started_, 0);
    driver().create_event(&ended_, 0);
  }

  [[nodiscard]] DeviceInfo device() const override { return device_.info; }

  BuiltProgram build(const ProgramSource& source) override {
    ptx::Module syntax = ptx::parse(source.text, source.path.string());
    std::vector<KernelSignature> kernels = core::cuda::signatures_of(syntax);
    syntax.functions.clear();
    Handle module = load_module(source);
    for (KernelSignature& kernel : kernels) {
      Handle function = nullptr;
      driver().get_function(&function, module, kernel.symbol.c_str());
      kernel.device_group_size = attribute_of(function, FunctionAttribute::MaxThreadsPerBlock);
      kernel.registers = attribute_of(function, FunctionAttribute::Registers);
    }
    return {programs_.add({module, std::move(syntax), kernels}), kernels};
  }

  BufferHandle create_buffer(const BufferDescription& description) override {
    Memory memory{.size = description.type.bytes(), .is_owned = true};
    driver().allocate(&memory.address, std::max<std::size_t>(memory.size, 1));
    driver().fill(memory.address, 0, memory.size);
    return buffers_.add(memory);
  }

  BufferHandle find_variable(ProgramHandle program, const BufferDescription& description) override {
    const Program& built = programs_.at(program);
    const ptx::Variable& variable = core::cuda::find_variable(built.syntax, description.name);
    if (variable.size != description.type.bytes()) {
      throw InputError(fmt::format("variable '{}' has {}, but its type and shape here give {}",
                                   description.name, counted(variable.size, "byte"),
                                   description.type.bytes()));
    }
    Memory memory;
    driver().get_global(&memory.address, &memory.size, built.module, variable.name.c_str());
    return buffers_.add(memory);
  }

  void release(ProgramHandle program) override { driver().unload_module(programs_.take(program).module); }
  void release(BufferHandle buffer) override {
    if (const Memory memory = buffers_.take(buffer); memory.is_owned) driver().free(memory.address);
  }

 private:
  struct Program {
    Handle module;
    ptx::Module syntax;  ///< For its variables.
    std::vector<KernelSignature> kernels;
  };

  struct Memory {
    Address address = 0;
    std::size_t size = 0;
    bool is_owned = false;
  };

  /// The driver would let a copy run on into a neighbouring allocation.
  Address address_of(BufferHandle buffer, std::uint64_t offset, std::uint64_t size) {
    const Memory& memory = buffers_.at(buffer);
    if (offset > memory.size || size > memory.size - offset) {
      throw InputError(fmt::format("{} at offset {} do not fit in a buffer of {}", counted(size, "byte"),
                                   offset, counted(memory.size, "byte")));
    }
    return memory.address + offset;
  }

  void write(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    driver().copy_in(address_of(buffer, offset, data.size()), data.data(), data.size());
  }

  void read(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    driver().copy_out(data.data(), address_of(buffer, offset, data.size()), data.size());
  }

  void copy(const BufferCopy& copy) override {
    driver().copy_within(address_of(copy.to, copy.to_offset, copy.size),
                         address_of(copy.from, copy.from_offset, copy.size), copy.size);
    driver().synchronize();
  }

  Bytes bytes_of(const Argument& argument) {
    const auto* buffer = std::get_if<BufferArgument>(&argument);
    ValueArgument value = buffer != nullptr ? ValueArgument{Bytes(sizeof(Address)), {{0, *buffer}}}
                                            : std::get<ValueArgument>(argument);
    for (const auto& [at, target] : value.pointers) {
      const Address address = target.buffer ? address_of(*target.buffer, target.offset, 0) : 0;
      std::memcpy(&value.bytes[at], &address, sizeof address);
    }
    return value.bytes;
  }

  Outcome launch(const Launch& launch) override {
    const Stopwatch clock;
    const Program& program = programs_.at(launch.program);
    const KernelSignature& kernel = find_kernel(program.kernels, launch.kernel, Api::Cuda);
    check_arguments(launch.arguments, kernel);
    if (launch.geometry.offset != Size3{}) throw InputError("a CUDA grid cannot have an offset");
    const auto size_of = [this](BufferHandle buffer) { return buffers_.at(buffer).size; };
    const auto broken = broken_limits(needs_of(launch, kernel, size_of), kernel, device_.info.limits);
    if (!broken.empty()) return refused_launch(kernel.name, broken);

    Handle function = nullptr;
    driver().get_function(&function, program.module, kernel.symbol.c_str());
    const Size3 block = choose_local_size(launch.geometry, kernel, device_.info.limits);
    // More than 48 KB in all is had only by asking.
    if (launch.shared_bytes != 0) {
      driver().set_function_attribute(function, FunctionAttribute::MaxDynamicSharedBytes,
                                      static_cast<int>(launch.shared_bytes));
    }
    const double compile_seconds = clock.seconds();
    return {.compile_seconds = compile_seconds,
            .run_seconds = run(function, kernel, launch, block),
            .local_size = block};
  }

  double run(Handle function, const KernelSignature& kernel, const Launch& launch, const Size3& block) {
    std::vector<Bytes> values;
    std::vector<void*> parameters;
    values.reserve(launch.arguments.size());
    parameters.reserve(launch.arguments.size());
    for (const Argument& argument : launch.arguments)
      parameters.push_back(values.emplace_back(bytes_of(argument)).data());

    const Size3& global = launch.geometry.global;
    driver().record_event(started_, nullptr);
    driver().launch(function, global[0] / block[0], global[1] / block[1], global[2] / block[2], block[0],
                    block[1], block[2], launch.shared_bytes, nullptr, parameters.data(), nullptr);
    // A quick fault may already show here.
    const Status recorded = driver().record_event.attempt(ended_, nullptr);
    if (const Status status = driver().synchronize.attempt(); status != 0) {
      throw BackendError(
          fmt::format("kernel '{}' failed on {}: cuCtxSynchronize gave {}; run the kernel in the emulator to "
                      "look for the fault",
                      kernel.name, device_.info.name, describe(status)));
    }
    check(recorded, "cuEventRecord");
    float milliseconds = 0;
    driver().elapsed_milliseconds(&milliseconds, started_, ended_);
    return 1e-3 * milliseconds;
  }

  Device device_;
  Handle started_ = nullptr;
  Handle ended_ = nullptr;
  HandleTable<ProgramHandle, Program> programs_{"program"};
  HandleTable<BufferHandle, Memory> buffers_{"buffer"};
};

}  // namespace

std::unique_ptr<Backend> open(unsigned index) {
  return std::make_unique<CudaBackend>(choose_device(find_devices(), Api::Cuda, index));
}

}  // namespace kernscope::core::device::cuda
