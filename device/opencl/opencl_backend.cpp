
#include <fmt/format.h>

#include "device/common/choose_device.hpp"
#include "device/opencl/arguments.hpp"
#include "device/opencl/build.hpp"
#include "device/opencl/devices.hpp"
#include "model/backend/launch_needs.hpp"
#include "model/limits/local_size.hpp"
#include "model/plan/bind_arguments.hpp"
#include "model/support/handle_table.hpp"
#include "model/support/stopwatch.hpp"

namespace kernscope::core::device::opencl {
namespace {

cl_mem_flags flags_for(BufferAccess access) {
  if (access == BufferAccess::ReadOnly) return CL_MEM_READ_ONLY;
  return access == BufferAccess::WriteOnly ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
}

class OpenclBackend final : public Backend {
 public:
  explicit OpenclBackend(Device device)
      : device_(std::move(device)),
        context_(create("clCreateContext", clCreateContext, nullptr, 1, &device_.id, nullptr, nullptr)),
        queue_(create("clCreateCommandQueue", clCreateCommandQueue, context_.get(), device_.id,
                      CL_QUEUE_PROFILING_ENABLE)) {}

  [[nodiscard]] DeviceInfo device() const override { return device_.info; }

  BuiltProgram build(const ProgramSource& source) override {
    std::string log;
    Program program = build_program(context_.get(), device_.id, source, log);
    const std::vector<KernelSignature> kernels = read_signatures(program.get(), device_.id);
    return {programs_.add({std::move(program), kernels}), kernels, log};
  }

  BufferHandle create_buffer(const BufferDescription& description) override {
    const std::uint64_t size = description.type.bytes();
    Memory memory(create("clCreateBuffer", clCreateBuffer, context_.get(), flags_for(description.access),
                         size, nullptr));
    const cl_uchar zero = 0;
    check(clEnqueueFillBuffer(queue_.get(), memory.get(), &zero, 1, 0, size, 0, nullptr, nullptr),
          "clEnqueueFillBuffer");
    check(clFinish(queue_.get()), "clFinish");
    return buffers_.add(std::move(memory));
  }

  BufferHandle find_variable(ProgramHandle /*program*/, const BufferDescription& description) override {
    throw InputError(
        fmt::format("setting variable '{}' is not supported on OpenCL devices, whose API cannot reach a "
                    "program's variables",
                    description.name));
  }

  void release(ProgramHandle program) override { programs_.take(program); }
  void release(BufferHandle buffer) override { buffers_.take(buffer); }

 private:
  struct Built {
    Program program;
    std::vector<KernelSignature> kernels;
  };

  void write(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    check(clEnqueueWriteBuffer(queue_.get(), buffers_.at(buffer).get(), CL_TRUE, offset, data.size(),
                               data.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  void read(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    check(clEnqueueReadBuffer(queue_.get(), buffers_.at(buffer).get(), CL_TRUE, offset, data.size(),
                              data.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }

  void copy(const BufferCopy& copy) override {
    check(clEnqueueCopyBuffer(queue_.get(), buffers_.at(copy.from).get(), buffers_.at(copy.to).get(),
                              copy.from_offset, copy.to_offset, copy.size, 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
    check(clFinish(queue_.get()), "clFinish");
  }

  Outcome launch(const Launch& launch) override {
    const Built& built = programs_.at(launch.program);
    const KernelSignature& signature = find_kernel(built.kernels, launch.kernel);
    check_arguments(launch.arguments, signature);
    const LaunchNeeds needs = needs_of(launch, signature, [this](BufferHandle buffer) {
      return query<std::size_t>(clGetMemObjectInfo, buffers_.at(buffer).get(), CL_MEM_SIZE);
    });
    const DeviceLimits& limits = device_.info.limits;
    // NVIDIA's driver runs larger groups than it says that a kernel can have, so it has the last word on
    // that.
    KernelSignature unbounded = signature;
    if (launch.geometry.local || signature.required_local_size) unbounded.device_group_size.reset();
    const auto broken = broken_limits(needs, signature, limits);
    if (!broken_limits(needs, unbounded, limits).empty()) return refused_launch(signature.name, broken);

    const std::string& symbol = signature.symbol.empty() ? signature.name : signature.symbol;
    const Kernel kernel(create("clCreateKernel", clCreateKernel, built.program.get(), symbol.c_str()));
    KernelArguments arguments(device_, context_.get(), queue_.get(), kernel.get(),
                              [this](BufferHandle buffer) { return buffers_.at(buffer).get(); });
    for (cl_uint i = 0; i < launch.arguments.size(); ++i)
      arguments.set(i, signature.parameters[i], launch.arguments[i]);
    const Geometry& geometry = launch.geometry;
    const Size3 local = choose_local_size(geometry, signature, limits);
    const Stopwatch clock;
    cl_event started = nullptr;
    const cl_int status =
        clEnqueueNDRangeKernel(queue_.get(), kernel.get(), geometry.rank, geometry.offset.data(),
                               geometry.global.data(), local.data(), 0, nullptr, &started);
    if (status != CL_SUCCESS && !broken.empty()) return refused_launch(signature.name, broken);
    check(status, "clEnqueueNDRangeKernel");
    Outcome outcome = finish(started, local, clock);
    arguments.copy_images_back();
    return outcome;
  }

  Outcome finish(cl_event started, const Size3& local, const Stopwatch& clock) {
    const Event event(started);
    check(clWaitForEvents(1, &started), "the kernel");
    check(clFinish(queue_.get()), "clFinish");
    const auto time_of = [&](cl_profiling_info moment) {
      return query<cl_ulong>(clGetEventProfilingInfo, started, moment);
    };
    const double seconds =
        1e-9 * static_cast<double>(time_of(CL_PROFILING_COMMAND_END) - time_of(CL_PROFILING_COMMAND_START));
    // Drivers finish compiling at a kernel's first launch.
    return {.compile_seconds = std::max(clock.seconds() - seconds, 0.0),
            .run_seconds = seconds,
            .local_size = local};
  }

  Device device_;
  Context context_;
  Queue queue_;
  HandleTable<ProgramHandle, Built> programs_{"program"};
  HandleTable<BufferHandle, Memory> buffers_{"buffer"};
};

}  // namespace

std::unique_ptr<Backend> open(unsigned index) {
  return std::make_unique<OpenclBackend>(choose_device(find_devices(), Api::OpenCL, index));
}

}  // namespace kernscope::core::device::opencl
