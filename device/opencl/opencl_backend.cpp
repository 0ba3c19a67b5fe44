#include "device/opencl/opencl_backend.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include "device/choose_device.hpp"
#include "device/mirror.hpp"
#include "device/opencl/devices.hpp"
#include "device/opencl/signatures.hpp"
#include "model/bind_arguments.hpp"
#include "model/build_options.hpp"
#include "model/files.hpp"
#include "model/immediate_backend.hpp"
#include "model/launch_needs.hpp"
#include "model/local_size.hpp"
#include "model/stopwatch.hpp"
#include "model/text.hpp"

namespace kernscope::device::opencl {
namespace {

/// The options as a driver takes them. Drivers disagree about quotes, so macros are defined in the source,
/// and include folders, whose names may have spaces, are named by open descriptors.
struct DriverInput {
  explicit DriverInput(const ProgramSource& source) : root(source.root) {
    include(source.path.parent_path() / ".");
    for (const std::string& option : opencl_build_options(source)) {
      const std::string value = option.substr(2);
      const std::size_t equals = value.find('=');
      if (option.starts_with("-I")) {
        include(value);
      } else if (option.starts_with("-D")) {
        text += fmt::format("#define {} {}\n", value.substr(0, equals),
                            equals == std::string::npos ? "1" : value.substr(equals + 1));
      } else if (option.starts_with("-U")) {
        text += fmt::format("#undef {}\n", value);
      } else if (option.starts_with("-cl-") || option == "-w" || option == "-Werror") {
        options += " " + option;
      }
    }
    text += fmt::format("#line 1 {:?}\n{}", source.path.string(), source.text);
  }

  void include(const std::filesystem::path& folder) {
    std::string name = std::filesystem::absolute(folder).string();
    if (std::error_code ignored; !root.empty()) {
      name = below(root, name);
      std::filesystem::create_directories(name, ignored);  // An #include may climb out of it with "..".
    }
    if (name.find_first_of(" \t\"'\\") != std::string::npos) {
      folders.emplace_back(::open(name.c_str(), O_PATH | O_DIRECTORY | O_CLOEXEC));
      name = fmt::format("/proc/{}/fd/{}", ::getpid(), folders.back().get());
    }
    options += " -I " + name;
  }

  std::filesystem::path root;
  std::string text;
  std::string options = "-cl-kernel-arg-info";
  std::vector<Descriptor> folders;
};

cl_mem_flags flags_for(BufferAccess access) {
  if (access == BufferAccess::ReadOnly) return CL_MEM_READ_ONLY;
  return access == BufferAccess::WriteOnly ? CL_MEM_WRITE_ONLY : CL_MEM_READ_WRITE;
}

class OpenclBackend final : public ImmediateBackend {
 public:
  explicit OpenclBackend(Device device)
      : device_(std::move(device)),
        context_(create("clCreateContext", clCreateContext, nullptr, 1, &device_.id, nullptr, nullptr)),
        queue_(create("clCreateCommandQueue", clCreateCommandQueue, context_.get(), device_.id,
                      CL_QUEUE_PROFILING_ENABLE)) {}

  [[nodiscard]] DeviceInfo device() const override { return device_.info; }

  BuiltProgram build(const ProgramSource& source) override {
    const DriverInput input(source);
    const char* text = input.text.c_str();
    Program program(
        create("clCreateProgramWithSource", clCreateProgramWithSource, context_.get(), 1, &text, nullptr));
    const cl_int status =
        clBuildProgram(program.get(), 1, &device_.id, input.options.c_str(), nullptr, nullptr);
    std::string log(
        trimmed(query_text(clGetProgramBuildInfo, program.get(), device_.id, CL_PROGRAM_BUILD_LOG)));
    if (!log.empty()) log += '\n';
    if (status == CL_BUILD_PROGRAM_FAILURE || status == CL_INVALID_BUILD_OPTIONS)
      throw CompileError(source.path.string(), log);
    check(status, "clBuildProgram");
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

  using ImmediateBackend::release;
  void release(ProgramHandle program) override { programs_.take(program); }
  void release(BufferHandle buffer) override { buffers_.take(buffer); }

 private:
  struct Built {
    Program program;
    std::vector<KernelSignature> kernels;
  };

  void write_now(BufferHandle buffer, std::uint64_t offset, std::span<const std::byte> data) override {
    check(clEnqueueWriteBuffer(queue_.get(), buffers_.at(buffer).get(), CL_TRUE, offset, data.size(),
                               data.data(), 0, nullptr, nullptr),
          "clEnqueueWriteBuffer");
  }

  void read_now(BufferHandle buffer, std::uint64_t offset, std::span<std::byte> data) override {
    check(clEnqueueReadBuffer(queue_.get(), buffers_.at(buffer).get(), CL_TRUE, offset, data.size(),
                              data.data(), 0, nullptr, nullptr),
          "clEnqueueReadBuffer");
  }

  void copy_now(const BufferCopy& copy) override {
    check(clEnqueueCopyBuffer(queue_.get(), buffers_.at(copy.from).get(), buffers_.at(copy.to).get(),
                              copy.from_offset, copy.to_offset, copy.size, 0, nullptr, nullptr),
          "clEnqueueCopyBuffer");
    check(clFinish(queue_.get()), "clFinish");
  }

  Memory sub_buffer(cl_mem whole, std::uint64_t offset) const {
    const std::uint64_t alignment =
        query<cl_uint>(clGetDeviceInfo, device_.id, CL_DEVICE_MEM_BASE_ADDR_ALIGN) / 8;
    const auto size = query<std::size_t>(clGetMemObjectInfo, whole, CL_MEM_SIZE);
    if (offset % alignment != 0 || offset >= size) {
      throw InputError(fmt::format(
          "buffer offset {} is not supported on {}, which needs a multiple of {} inside the buffer", offset,
          device_.info.name, alignment));
    }
    const cl_buffer_region region{offset, size - offset};
    return Memory(
        create("clCreateSubBuffer", clCreateSubBuffer, whole, 0, CL_BUFFER_CREATE_TYPE_REGION, &region));
  }

  /// Returns the sub-buffer that it had to make, if any.
  Memory set_argument(cl_kernel kernel, cl_uint index, const Argument& argument) {
    const auto set = [&](std::size_t size, const void* value) {
      check(clSetKernelArg(kernel, index, size, value), "clSetKernelArg");
    };
    Memory part;
    if (const auto* local = std::get_if<LocalArgument>(&argument)) {
      set(local->bytes, nullptr);
    } else if (const auto* value = std::get_if<ValueArgument>(&argument)) {
      if (!value->pointers.empty())
        throw InputError("a struct that holds pointers is not supported on OpenCL devices");
      set(value->bytes.size(), value->bytes.data());
    } else {
      const auto& [buffer, offset] = std::get<BufferArgument>(argument);
      cl_mem memory = buffer ? buffers_.at(*buffer).get() : nullptr;
      if (buffer && offset != 0) part = sub_buffer(memory, offset);
      if (part) memory = part.get();
      set(sizeof(cl_mem), static_cast<const void*>(&memory));
    }
    return part;
  }

  Outcome launch_now(const Launch& launch) override {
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
    std::vector<Memory> parts;
    parts.reserve(launch.arguments.size());
    for (cl_uint i = 0; i < launch.arguments.size(); ++i)
      parts.push_back(set_argument(kernel.get(), i, launch.arguments[i]));
    const Geometry& geometry = launch.geometry;
    const Size3 local = choose_local_size(geometry, signature, limits);
    const Stopwatch clock;
    cl_event started = nullptr;
    const cl_int status =
        clEnqueueNDRangeKernel(queue_.get(), kernel.get(), geometry.rank, geometry.offset.data(),
                               geometry.global.data(), local.data(), 0, nullptr, &started);
    if (status != CL_SUCCESS && !broken.empty()) return refused_launch(signature.name, broken);
    check(status, "clEnqueueNDRangeKernel");
    return finish(started, local, clock);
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

}  // namespace kernscope::device::opencl
